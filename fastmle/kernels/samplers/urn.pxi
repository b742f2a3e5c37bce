# Draws without replacement. Dealing turns uniform variates, the tickets, into 1 for a marked object
# and 0 for another.


cdef struct Urns:
    # A lane each.
    vec objects
    vec wanted  # how many of them the lowest tickets stand for


cdef inline vec deal_one(Urns* urns, vec ticket) noexcept nogil:
    """Draw an object from each urn, and give 1 where it is not among the wanted."""
    # Put this way, each draw waits for only two operations of the one before.
    cdef vec fewer = urns.wanted - 1.0
    urns.wanted = larger(smaller(urns.wanted, floor(ticket * urns.objects)), fewer)
    urns.objects = urns.objects - 1.0
    return urns.wanted - fewer


cdef void deal_tile(vec population, vec marked, Py_ssize_t n, int groups, vec* out) noexcept nogil:
    """Deal samples that lie side by side, a lane each, in `n` rows of `groups` vectors."""
    cdef Urns urns
    cdef Py_ssize_t row, group
    for group in range(groups):
        urns.objects, urns.wanted = population, population - marked
        for row in range(n):
            out[row * groups + group] = deal_one(&urns, out[row * groups + group])


cdef void deal_rows(
    vec population, vec marked, int lanes, Py_ssize_t n, uint64_t one, double* out
) noexcept nogil:
    """Deal `lanes` samples that lie one after another; `one` is the bits of 1 in their type."""
    cdef vec[CHUNK] tickets
    cdef Urns urns
    cdef Py_ssize_t piece, i, count
    urns.objects, urns.wanted = population, marked
    for piece in range((n + CHUNK - 1) // CHUNK):
        count = min(n - piece * CHUNK, <Py_ssize_t>CHUNK)
        read_lanes(out + piece * CHUNK, n, lanes, count, tickets)
        for i in range(count):
            tickets[i] = select(deal_one(&urns, tickets[i]) == 0.0, from_words(words(one)), 0.0)
        write_lanes(tickets, 1, lanes, count, out + piece * CHUNK, n)


cdef int deal_alone(
    double objects, int64_t marked, Py_ssize_t n, uint64_t one, double* out
) except -1 nogil:
    """As `deal_rows`, for a sample that has none to share its vectors with."""
    cdef Py_ssize_t i
    cdef int64_t hit
    for i in range(n):
        hit = <int64_t>(out[i] * (objects - i)) < marked
        marked -= hit
        hit *= one
        memcpy(out + i, &hit, sizeof(hit))
        heed_after(i)
    return 0


cdef void draw_tickets(Source* source, Given _given, vec* out, int count) noexcept nogil:
    uniforms(source, out, count)


register("hypergeometric", draw_tickets)

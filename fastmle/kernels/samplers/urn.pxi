# Draws without replacement. Dealing turns uniform variates into 1 for a marked object and 0 for
# another.


cdef struct Urn:
    Py_ssize_t drawn
    int64_t marked


cdef void deal_in_turn(
    Urn* urn, Given given, Py_ssize_t n, double* out, Py_ssize_t count
) noexcept nogil:
    """Deal samples of n that lie one after another; `urn` carries one on to the next call."""
    cdef Py_ssize_t i, stop, start = 0
    cdef int64_t marked, hit
    cdef double objects
    while start < count:
        if urn.drawn == 0:
            urn.marked = <int64_t>scalars(given[1].values)[start & given[1].varies]
        objects = scalars(given[0].values)[start & given[0].varies] - urn.drawn
        marked = urn.marked
        stop = min(count, start + n - urn.drawn)
        for i in range(start, stop):
            hit = <int64_t>(out[i] * objects) < marked
            marked -= hit
            objects -= 1.0
            out[i] = hit
        urn.marked = marked
        urn.drawn += stop - start
        if urn.drawn == n:
            urn.drawn = 0
        start = stop


cdef void deal_abreast(Given given, Py_ssize_t n, int groups, vec* out) noexcept nogil:
    """Deal samples that lie side by side, a lane each, in `n` rows of `groups` vectors."""
    cdef vec objects, unmarked, misses, ticket, more
    cdef Py_ssize_t row
    cdef int group
    for group in range(groups):
        objects = at(given[0], 0)
        unmarked = objects - at(given[1], 0)
        misses = vec(0.0)
        for row in range(n):
            # A miss if the ticket is below the unmarked objects that are left. Put this way, each
            # row waits for only two operations of the one before.
            ticket = unmarked - floor(out[row * groups + group] * objects)
            more = misses + 1.0
            misses = smaller(larger(misses, ticket), more)
            out[row * groups + group] = more - misses
            objects = objects - 1.0


cdef void draw_tickets(Source* source, Given given, vec* out, int count) noexcept nogil:
    uniforms(source, out, count)


register("hypergeometric", draw_tickets)

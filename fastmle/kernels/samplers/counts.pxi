# Three general methods for counts: an alias table where all draws share their parameters and the
# distribution is narrow; otherwise inversion for small means, and rejection for large ones.

cdef enum:
    TABLE_SIZE = 4096  # an index takes the 12 bits of a word that a uniform variate leaves
    LARGE_MEAN = 16
    LONGEST_SEARCH = 96  # below LARGE_MEAN, the mass beyond it is under 1e-40


cdef struct Recurrence:
    # P(k + 1) / P(k) = factor (start + step k) / (k + 1)
    vec factor
    vec start
    vec step


cdef inline Recurrence recurrence(vec factor, vec start, double step) noexcept nogil:
    cdef Recurrence masses
    masses.factor = factor
    masses.start = start
    masses.step = vec(step)
    return masses


cdef inline vec mass_ratio(Recurrence masses, double k) noexcept nogil:
    return multiply_add(masses.step, k, masses.start) * masses.factor * (1.0 / (k + 1.0))


cdef vec search(Recurrence masses, vec mass, vec u, mask active) noexcept nogil:
    """Invert the distribution function from P(0) upwards; NaN if rounding leaves u unreached."""
    cdef vec found = vec(0.0)
    cdef int group, k
    u = select(active, u, 0.0)
    for group in range(LONGEST_SEARCH // 4):
        for k in range(4 * group, 4 * group + 4):
            u = u - mass
            found = select(u > 0.0, found + 1.0, found)
            mass = mass * mass_ratio(masses, k)
        if not any_of(active & (u > 0.0)):
            return found
    return select(u > 0.0, NAN, found)


cdef struct Proposal:
    vec count
    vec height  # accept if the count's mass is above this
    mask settled  # where bounds on the mass decide that
    mask accepted


cdef inline Proposal propose(vec mean, vec variance, vec p, vec u, vec v) noexcept nogil:
    """Hörmann's transformed rejection (BTRS, 1993), for a binomial with p <= 1/2 or a Poisson.

    The Poisson is the case p = 0. The hat's height, 1.13 + 2 / b, was found numerically to lie
    above every such distribution with a mean from LARGE_MEAN up.
    """
    cdef Proposal proposal
    cdef vec deviation = sqrt(variance), shrink = 1.0 / deviation
    cdef vec b = multiply_add(deviation, 2.53, 1.15)
    cdef vec a = multiply_add(b, 0.0248, multiply_add(p, 0.01, -0.0873))
    cdef vec centred = u - 0.5
    cdef vec inverse = 1.0 / (0.5 - magnitude(centred))
    cdef vec whole = floor(mean)
    cdef vec offset = multiply_add(multiply_add(a + a, inverse, b), centred, (mean - whole) + 0.5)
    cdef vec slope = multiply_add(a * inverse, inverse, b)
    proposal.count = whole + floor(offset)
    proposal.height = v * (1.13 + 2.0 / b) / slope
    # By Stirling's formula, the log-mass is within `error` of the normal's while `reach` < 1/2.
    cdef vec z = (proposal.count - mean) * shrink, reach = magnitude(z) * shrink
    cdef vec error = multiply_add(reach, multiply_add(z * z, 1.0 / 3.0, 1.0), shrink * shrink)
    cdef vec margin = minus_log(proposal.height * deviation) - 0.5 * multiply_add(z, z, LN_2PI)
    proposal.settled = (reach < 0.5) & (magnitude(margin) > error)
    proposal.accepted = margin > 0.0
    return proposal


cdef struct Table:
    # Walker's alias method: a threshold in the top 52 bits of an entry, its alias in the rest.
    uint64_t entries[TABLE_SIZE]
    int size  # a power of two, or 0 if the distribution is too wide
    double lowest


cdef void fill_table(Table* table, Recurrence masses) noexcept nogil:
    """Tabulate the counts around the mode, as far out as they have 1e-20 of its mass."""
    cdef double[TABLE_SIZE] share
    cdef double factor = masses.factor.get(0)
    cdef double mode = (factor * masses.start.get(0) - 1.0) / (1.0 - factor * masses.step.get(0))
    cdef double mass = 1.0, total = 0.0
    cdef int k, width = 0
    table.size = 0
    if not -1e15 < mode < 1e15:
        return
    table.lowest = max(<int64_t>mode, 0)
    while table.lowest > 0.0 and mass > 1e-20:
        table.lowest -= 1.0
        mass /= mass_ratio(masses, table.lowest).get(0)
        width += 1
        if width == TABLE_SIZE:
            return
    width = 0
    while mass > 1e-20 or table.lowest + width <= mode:
        if width == TABLE_SIZE:
            return
        share[width] = mass
        total += mass
        mass *= mass_ratio(masses, table.lowest + width).get(0)
        width += 1
    table.size = 1
    while table.size < width:
        table.size *= 2
    for k in range(table.size):
        share[k] = share[k] * (table.size / total) if k < width else 0.0
    pair_up(table, share)


cdef void pair_up(Table* table, double* share) noexcept nogil:
    """Top up each entry whose share is below 1 from one that has more (Vose's construction)."""
    cdef int[TABLE_SIZE] poor, rich
    cdef int k, giver, poor_count = 0, rich_count = 0
    for k in range(table.size):
        table.entries[k] = k
        if share[k] < 1.0:
            poor[poor_count] = k
            poor_count += 1
        else:
            rich[rich_count] = k
            rich_count += 1
    while poor_count and rich_count:
        poor_count -= 1
        k = poor[poor_count]
        giver = rich[rich_count - 1]
        table.entries[k] = <uint64_t>(share[k] * TWO_TO_52) << 12 | <uint64_t>giver
        share[giver] = (share[giver] - 1.0) + share[k]
        if share[giver] < 1.0:
            rich_count -= 1
            poor[poor_count] = giver
            poor_count += 1


cdef inline void take_entry(const Work* work, Py_ssize_t i, words bits) noexcept nogil:
    work.out[i] = from_words(bits)
    work.kept[i] = from_words(bits & to_words(at(work.first, 0)))


cdef inline void fetch_entry(const Work* work, Py_ssize_t i) noexcept nogil:
    fetch(<const double*>work.own, work.kept + i)


cdef inline vec own_or_alias(vec drawn, vec index_bits, vec shift, vec entry) noexcept nogil:
    cdef mask own = one_to_two(to_words(drawn)) < one_to_two(to_words(entry))
    cdef words index = to_words(select(own, drawn, entry)) & to_words(index_bits)
    return from_words(index | to_words(vec(TWO_TO_52))) - shift


cdef void draw_from_table(Source* source, Table* table, vec* out, int count) noexcept nogil:
    cdef vec[CHUNK] entries
    cdef vec index_bits = from_words(words(table.size - 1)), shift = vec(TWO_TO_52 - table.lowest)
    cdef Parameter[MAX_PARAMETERS] given = [
        parameter_of(&index_bits, 0), parameter_of(&shift, 0), parameter_of(entries, -1)
    ]
    cdef Work work = work_on(out, entries, table.entries, given)
    generate(source, work, take_entry, fetch_entry, own_or_alias, count)

# The samplers of the discrete families. `given` holds the parameters in the family's order.


cdef inline vec bernoulli(vec u, vec p, vec _b, vec _c) noexcept nogil:
    return select(u < p, 1.0, 0.0)


cdef void flip_coins(Source* source, double p, vec* out, int count) noexcept nogil:
    """Decide u < p one binary digit at a time, for a different u in each bit of a step.

    A step has a bit for each draw of a chunk. Each digit settles half of the open comparisons, so a
    draw takes about 16 random bits, not 64.
    """
    cdef vec[16 * STEP] digits
    cdef words[STEP] below, tied
    cdef uint64_t[STREAMS] still_tied
    cdef words digit, left
    cdef int64_t of_p
    cdef int row, i
    cdef bint undecided = True
    for i in range(<int>STEP):
        below[i], tied[i] = words(0), words(<uint64_t>-1)
    while undecided:
        random_bits(source, digits, 16 * STEP)
        p *= 65536.0
        of_p = min(<int64_t>p, 65535)
        p -= of_p
        for row in range(16):
            digit = words(-(of_p >> (15 - row) & 1))
            for i in range(<int>STEP):
                left = tied[i] & to_words(digits[row * STEP + i])
                below[i] = below[i] | (left & digit)
                tied[i] = tied[i] ^ left
        memcpy(still_tied, tied, sizeof(tied))
        undecided = False
        for i in range(STREAMS):
            undecided |= still_tied[i] != 0
    for row in range(count // STEP):
        for i in range(<int>STEP):
            out[row * STEP + i] = from_words((words(0) - (below[i] & words(1))) & words(ONE_BITS))
            below[i] = below[i] >> 1


cdef void draw_bernoulli(Source* source, Given given, vec* out, int count) noexcept nogil:
    if given[0].varies:
        from_uniforms(source, bernoulli, given, out, count)
    else:
        flip_coins(source, at(given[0], 0).get(0), out, count)


cdef inline vec mean_wait(vec p) noexcept nogil:
    return select(p == 1.0, 0.0, -1.0 / log1p(-p))


cdef inline vec geometric(vec exponential, vec wait, vec _b, vec _c) noexcept nogil:
    return floor(exponential * wait) + 1.0


cdef void draw_geometric(Source* source, Given given, vec* out, int count) noexcept nogil:
    cdef vec[CHUNK] buffer
    cdef Parameter wait = derived(mean_wait, given[0], buffer, count)
    from_exponentials(source, geometric, [wait, wait, wait], out, count)


cdef Recurrence poisson_masses(Given given) noexcept nogil:
    return recurrence(at(given[0], 0), vec(1.0), 0.0)


cdef int attempt_poisson(
    Source* source, Given given, vec* out, int count, int* rejected
) noexcept nogil:
    cdef vec[CHUNK] heights
    cdef vec rate, u, k, log_mass
    cdef vec drawn = vec(NAN)
    cdef mask small
    cdef Proposal proposal
    cdef int i
    uniforms(source, out, count)
    uniforms(source, heights, count)
    for i in range(count):
        rate = smaller(at(given[0], i), DBL_MAX)
        u = out[i]
        small = rate < <double>LARGE_MEAN
        if not all_of(small):
            proposal = propose(rate, rate, vec(0.0), u, heights[i])
            if not all_of(small | proposal.settled):
                k = select(small | (proposal.count < 0.0), <double>LARGE_MEAN, proposal.count)
                log_mass = -factorial_rest(k) - deviance(k, rate, rate - k)
                proposal.accepted = (k == proposal.count) & (-minus_log(proposal.height) < log_mass)
            drawn = select(proposal.accepted, proposal.count, NAN)
        if any_of(small):
            rate = select(small, rate, 0.0)
            k = search(recurrence(rate, vec(1.0), 0.0), exp(-rate), u, small)
            drawn = select(small, k, drawn)
        out[i] = drawn
    return list_nan(out, count, rejected)


cdef void draw_poisson(Source* source, Given given, vec* out, int count) noexcept nogil:
    until_accepted(attempt_poisson, source, given, out, count)


cdef Recurrence binomial_masses(Given given) noexcept nogil:
    cdef vec p = at(given[1], 0)
    return recurrence(p / (1.0 - p), at(given[0], 0), -1.0)


cdef int attempt_binomial(
    Source* source, Given given, vec* out, int count, int* rejected
) noexcept nogil:
    """Count the rarer of successes and failures."""
    cdef vec[CHUNK] heights
    cdef vec trials, p, q, mean, u, k, log_mass
    cdef vec drawn = vec(NAN)
    cdef mask small, flipped
    cdef Proposal proposal
    cdef int i
    uniforms(source, out, count)
    uniforms(source, heights, count)
    for i in range(count):
        trials = at(given[0], i)
        p = at(given[1], i)
        flipped = p > 0.5
        p = select(flipped, 1.0 - p, p)
        q = 1.0 - p
        mean = trials * p
        u = out[i]
        small = mean < <double>LARGE_MEAN
        if not all_of(small):
            proposal = propose(mean, mean * q, p, u, heights[i])
            if not all_of(small | proposal.settled):
                k = clamp(proposal.count, vec(0.0), trials)
                log_mass = log_binomial(k, trials - k, p, q)
                proposal.accepted = (k == proposal.count) & (-minus_log(proposal.height) < log_mass)
            drawn = select(proposal.accepted, proposal.count, NAN)
        if any_of(small):
            p = select(small, p, 0.0)
            k = search(recurrence(p / q, trials, -1.0), exp(trials * log1p(-p)), u, small)
            drawn = select(small, k, drawn)
        out[i] = select(flipped, trials - drawn, drawn)
    return list_nan(out, count, rejected)


cdef void draw_binomial(Source* source, Given given, vec* out, int count) noexcept nogil:
    until_accepted(attempt_binomial, source, given, out, count)


cdef Recurrence negative_binomial_masses(Given given) noexcept nogil:
    return recurrence(1.0 - at(given[1], 0), at(given[0], 0), 1.0)


cdef inline vec odds_against(vec p) noexcept nogil:
    return (1.0 - p) / p


cdef void draw_negative_binomial(Source* source, Given given, vec* out, int count) noexcept nogil:
    """A Poisson count whose rate is a gamma variate."""
    cdef vec[CHUNK] odds, rates
    gammas(source, given[0], derived(odds_against, given[1], odds, count), rates, count)
    draw_poisson(source, [parameter_of(rates, -1), given[2], given[2]], out, count)


register("bernoulli", draw_bernoulli)
register("geometric", draw_geometric)
register("poisson", draw_poisson, poisson_masses)
register("binomial", draw_binomial, binomial_masses)
register("negative_binomial", draw_negative_binomial, negative_binomial_masses)

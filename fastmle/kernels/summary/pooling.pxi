# The summary of two samples together, from the summary of each.
# Every measure of spread pools alike: the mean of the parts' own, plus that of their means.


cdef inline vec blend(const vec* shares, vec first, vec second) noexcept nogil:
    return shares[0] * first + shares[1] * second


cdef vec blend_roots(const vec* shares, vec first, vec second) noexcept nogil:
    """The root of the blend of two squares."""
    return hypot(sqrt(shares[0]) * first, sqrt(shares[1]) * second)


cdef Moments pool_moments(
    const Moments* a, const Moments* b, const vec* shares, vec unit
) noexcept nogil:
    cdef Moments pooled
    cdef Wide mean_a = scaled(a.mean, 1.0 / unit)
    cdef Wide mean_b = scaled(b.mean, 1.0 / unit)
    cdef vec step = wide_difference(mean_b, mean_a)
    # From the heavier part, so that the step cannot cancel most of its mean.
    cdef mask from_a = shares[0] >= shares[1]
    cdef Wide move = exact_product(step, select(from_a, shares[1], -shares[0]))
    cdef vec unit_a = a.unit / unit
    cdef vec unit_b = b.unit / unit
    pooled.mean = scaled(wide_add(select_wide(from_a, mean_a, mean_b), move), unit)
    pooled.variance = (
        blend(shares, a.variance * unit_a * unit_a, b.variance * unit_b * unit_b)
        + shares[0] * shares[1] * step * step
    )
    pooled.unit = unit
    return pooled


cdef void add_spreads(const Summary* part, vec share, Summary* whole) noexcept nogil:
    """Add a part's gaps and peaks, each moved from the part's own mean to that of the whole."""
    cdef vec own = part.values.mean.value
    cdef vec mean = whole.values.mean.value
    cdef vec step = wide_difference(part.values.mean, whole.values.mean)
    cdef vec trials = mean + whole.failures
    whole.log_gap = whole.log_gap + share * (part.log_gap + compare(own, mean, step).gap)
    whole.mirror_log_gap = whole.mirror_log_gap + share * (
        part.mirror_log_gap + compare(complement(part), complement(whole), -step).gap
    )
    whole.poisson_peak = whole.poisson_peak + share * (
        part.poisson_peak - deviance(own, mean, -step)
    )
    cdef vec loss = binomial_deviance(own, part.failures, mean / trials, whole.failures / trials)
    whole.binomial_peak = whole.binomial_peak + share * (
        part.binomial_peak - select(trials == 0.0, 0.0, loss)
    )


cdef void pool(const Summary* a, const Summary* b, unsigned needs, Summary* whole) noexcept nogil:
    """Merge two summaries. An empty one changes nothing, and an invalid one spoils the whole."""
    cdef int field
    cdef vec[2] shares
    whole.count = a.count + b.count
    whole.low = smaller(a.low, b.low)
    whole.high = larger(a.high, b.high)
    shares[0] = a.count / whole.count
    shares[1] = b.count / whole.count
    whole.values = pool_moments(&a.values, &b.values, shares, working_unit(whole.low, whole.high))
    whole.logs = pool_moments(&a.logs, &b.logs, shares, vec(1.0))
    whole.mirror_log_mean = blend(shares, a.mirror_log_mean, b.mirror_log_mean)
    whole.cross = blend(shares, a.cross, b.cross)
    whole.failures = blend(shares, a.failures, b.failures)
    whole.log_gap = whole.mirror_log_gap = whole.poisson_peak = whole.binomial_peak = vec(0.0)
    add_spreads(a, shares[0], whole)
    add_spreads(b, shares[1], whole)
    if needs >> OWN_SHIFT:
        OWN_STATISTICS[needs >> OWN_SHIFT].pool(a, b, shares, whole)
    cdef vec* out = <vec*>whole
    for field in range(FIELD_COUNT):
        out[field] = select(whole.count < INFINITY, out[field], NAN)
        out[field] = select(b.count == 0.0, (<const vec*>a)[field], out[field])
        out[field] = select(a.count == 0.0, (<const vec*>b)[field], out[field])

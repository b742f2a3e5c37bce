# Sufficient statistics: taken from the survey where that is accurate, else from a careful pass.

cdef extern from *:
    # Below this, a weighted sum may have lost terms to underflow.
    const double SMALLEST_SAFE "0x1p-700"


cdef struct Summary:
    # Means are per unit of weight. Stored summaries name these members as in SUMMARY_FIELDS.
    vec count
    vec low
    vec high
    Moments values
    Moments logs
    vec log_gap  # ln(mean x) - mean(ln x)
    vec mirror_log_mean  # the mean of ln(1 - x)
    vec mirror_log_gap
    vec cross  # the mean of x (1 - x)
    vec failures  # the mean of trials - x
    vec poisson_peak  # the mean log-mass at the best rate
    vec binomial_peak
    vec[OWN_FIELDS] own


cdef enum:
    FIELD_COUNT = 18 + OWN_FIELDS

# The common vectors of a Summary in order, each with the needs that it serves (0 for all).
cdef dict SUMMARY_FIELDS = {
    "n": 0,
    "min": 0,
    "max": 0,
    "mean": MEAN | SPREAD,
    "mean_error": MEAN | SPREAD,
    "variance": SPREAD,
    "unit": SPREAD,
    "log_mean": ANY_LOGS,
    "log_mean_error": ANY_LOGS,
    "log_variance": LOG_SPREAD,
    "log_unit": LOG_SPREAD,
    "log_gap": LOG_GAP,
    "mirror_log_mean": MIRROR_LOGS,
    "mirror_log_gap": MIRROR_LOGS,
    "cross": CROSS,
    "failures": FAILURES,
    "poisson_peak": POISSON_PEAK,
    "binomial_peak": BINOMIAL_PEAK,
}


def summary_fields(unsigned needs):
    """Return the stored name of each vector of a Summary, or None where it is not needed."""
    common = [name if not need or need & needs else None for name, need in SUMMARY_FIELDS.items()]
    return [*common, *OWN_NAMES[needs >> OWN_SHIFT]]


cdef inline mask is_constant(const Summary* data) noexcept nogil:
    return data.low == data.high


cdef inline vec complement(const Summary* data) noexcept nogil:
    """One less the mean."""
    return (1.0 - data.values.mean.value) - data.values.mean.error


cdef inline mask about_pivot(
    const Samples* samples, vec pivot, int total, Moments* moments
) noexcept nogil:
    """Finish the sums of values, shifted values and their squares; say where that is accurate."""
    cdef vec shift = mean_at(samples, samples.survey, total + 1)
    cdef Wide mean = exact_sum(pivot, shift)
    cdef mask cancels = magnitude(pivot) > 2.0 * magnitude(mean.value)
    moments.mean = select_wide(cancels, widen(mean_at(samples, samples.survey, total)), mean)
    moments.variance = variance_at(samples, samples.survey, total + 1)
    moments.unit = vec(1.0)
    return (
        (shift * shift <= 256.0 * moments.variance)
        & (moments.variance > SMALLEST_SAFE)
        & (moments.variance < INFINITY)
    )


cdef inline void finish_values(
    const Samples* samples, unsigned needs, mask active, Summary* data
) noexcept nogil:
    cdef Moments* moments = &data.values
    cdef mask constant = is_constant(data)
    cdef mask no_variance = no_lane()
    cdef vec total
    cdef Moments redone
    active = active & ~constant
    if needs & SPREAD:
        no_variance = active & ~about_pivot(samples, samples.pivot, SUM_VALUES, moments)
        moments.variance = select(constant, 0.0, moments.variance)
    else:
        total = sum_at(samples.survey, SUM_VALUES)
        moments.mean = widen(total / samples.count)
        if needs & MEAN_ERROR:
            moments.mean.error = fused(-moments.mean.value, samples.count, total) / samples.count
    cdef vec size = magnitude(moments.mean.value)
    # What can cancel is the smaller of the two sides of zero.
    cdef vec least = larger(smaller(-data.low, data.high) * samples.source.noise, SMALLEST_SAFE)
    cdef mask no_mean = no_variance | (active & ~((size > least) & (size < INFINITY)))
    if needs & MEAN_ERROR and samples.source.weights.data != NULL:
        # Heavy weights can round away the few values that keep a mean from 1.
        no_mean = no_mean | (active & (magnitude(size - 1.0) < 1e-3))
    if rarely(no_mean):
        # Through a copy, so that the compiler can keep the summary in registers.
        redone = moments[0]
        careful_moments(samples, no_mean, no_variance, &redone)
        moments[0] = redone
    moments.mean.value = smaller(larger(moments.mean.value, data.low), data.high)
    moments.mean.error = select(constant, 0.0, moments.mean.error)


cdef inline mask fits_product(const Summary* data) noexcept nogil:
    return (data.low > 1.0 / LARGEST_FACTOR) & (data.high < LARGEST_FACTOR)


cdef inline void finish_logs(
    const Samples* samples, unsigned needs, mask active, Summary* data
) noexcept nogil:
    # The survey's logarithms are right to about 1e-16 (1 + |ln x|), whatever is left of them.
    cdef Moments* logs = &data.logs
    cdef Moments redone
    cdef mask good
    cdef vec mean
    if needs & LOG_SPREAD:
        good = about_pivot(samples, log_normal(samples.pivot), SUM_LOGS, logs)
        mean = logs.mean.value
        good = good & is_normal(data.low) & (logs.variance > 1e-6 * mean * mean)
    else:
        mean = mean_at(samples, samples.survey, SUM_LOGS)
        logs.mean = widen(mean)
        good = fits_product(data)
    if needs & LOG_MEAN:
        good = good & (
            magnitude(mean)
            > select((data.low < 0.9) & (data.high > 1.1), samples.source.noise, 5e-4)
        )
    if needs & LOG_EXCESS:
        good = good & (mean - log(data.low) > 2e-3 * (1.0 + magnitude(mean)))
    if needs & ANY_LOGS != LOG_GAP and rarely(active & ~good):
        redone = logs[0]
        careful_logs(samples, active & ~good, &redone)
        logs[0] = redone


cdef inline void finish_gaps(
    const Samples* samples, unsigned needs, mask active, Summary* data
) noexcept nogil:
    cdef vec mean = data.values.mean.value
    cdef vec rest
    cdef mask good = fits_product(data)
    data.log_gap = log(mean) - data.logs.mean.value
    if needs & MIRROR_LOGS:
        rest = complement(data)
        data.mirror_log_mean = mean_at(samples, samples.survey, SUM_MIRROR_LOGS)
        data.mirror_log_gap = log(rest) - data.mirror_log_mean
        good = good & (mean * data.log_gap + rest * data.mirror_log_gap > 2e-4)
        good = good & (larger(data.logs.mean.value, data.mirror_log_mean) < -5e-4)
    else:
        good = good & (data.log_gap > 1e-4 * (1.0 + magnitude(data.logs.mean.value)))
    if rarely(active & ~good):
        careful_gaps(samples, needs, active & ~good, data)


cdef void careful_gaps(
    const Samples* samples, unsigned needs, mask wanted, Summary* data
) noexcept nogil:
    if not needs & SPREAD:
        careful_moments(samples, wanted, no_lane(), &data.values)
    cdef vec mean = data.values.mean.value, rest = complement(data)
    cdef vec gap = careful_gap(samples, wanted, data.values.mean, False)
    data.log_gap = select(wanted, gap, data.log_gap)
    if needs & ANY_LOGS == LOG_GAP:
        data.logs.mean.value = select(wanted, near_one(mean, -rest).log - gap, data.logs.mean.value)
    if needs & MIRROR_LOGS:
        gap = careful_gap(samples, wanted, data.values.mean, True)
        data.mirror_log_gap = select(wanted, gap, data.mirror_log_gap)
        data.mirror_log_mean = select(wanted, near_one(rest, -mean).log - gap, data.mirror_log_mean)


cdef inline vec poisson_peak(const Samples* samples, mask active, vec mean) noexcept nogil:
    cdef mask large = active & (samples.survey.high >= <double>TABULATED)
    cdef vec peak = (
        mean * (log(larger(mean, DBL_MIN)) - 1.0)
        - mean_at(samples, samples.survey, SUM_FACTORIALS)
    )
    cdef vec rate
    if rarely(large):
        rate = mean
        peak = select(large, scan_mean(samples, sum_poisson, &rate, 1, large), peak)
    return peak


cdef vec trials_peak(
    const Samples* samples, mask active, vec successes, vec failures
) noexcept nogil:
    cdef vec[2] shares
    shares[0] = successes / (successes + failures)
    shares[1] = failures / (successes + failures)
    cdef vec peak = (
        mean_at(samples, samples.survey, SUM_FACTORIALS)
        + times_log(successes, shares[0], shares[1])
        + times_log(failures, shares[1], shares[0])
    )
    cdef mask large = active & is_nan(peak)
    if rarely(large):
        peak = select(large, scan_mean(samples, sum_binomial, shares, 2, large), peak)
    return peak


cdef inline void summarize(
    const Samples* samples, unsigned needs, mask active, Summary* data
) noexcept nogil:
    """Fill in the members that `needs` names, for the surveyed samples that are `active`."""
    data.count = samples.count
    if samples.source.weights.data != NULL:
        data.count = samples.count / samples.weight_unit
    data.low = samples.survey.low
    data.high = samples.survey.high
    if needs & (MEAN | SPREAD):
        finish_values(samples, needs, active, data)
    if needs & ANY_LOGS:
        finish_logs(samples, needs, active, data)
    if needs & LOG_GAP:
        finish_gaps(samples, needs, active, data)
    if needs & CROSS:
        data.cross = mean_at(samples, samples.survey, SUM_CROSS)
    if needs & FAILURES:
        data.failures = mean_at(samples, samples.survey, SUM_FAILURES)
    if needs & POISSON_PEAK:
        data.poisson_peak = poisson_peak(samples, active, data.values.mean.value)
    if needs & BINOMIAL_PEAK:
        data.binomial_peak = trials_peak(samples, active, data.values.mean.value, data.failures)
    if needs >> OWN_SHIFT:
        OWN_STATISTICS[needs >> OWN_SHIFT].finish(samples, active, data)

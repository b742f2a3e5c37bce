# A GEV or generalized Pareto in terms of u, and whether the data look like it.

from libc.math cimport log as scalar_log

cdef enum:
    CUTS = 12
    CUTS_A_PASS = 6

# Probabilities that cut a distribution into bins, and the standard exponential and Gumbel there.
cdef double[CUTS] CUT_LEVELS, EXPONENTIAL_CUTS, GUMBEL_CUTS
CUT_LEVELS[:] = [0.03, 0.07, 0.13, 0.21, 0.31, 0.43, 0.57, 0.69, 0.79, 0.87, 0.93, 0.97]
EXPONENTIAL_CUTS[:] = [-scalar_log(1.0 - level) for level in CUT_LEVELS]
GUMBEL_CUTS[:] = [-scalar_log(-scalar_log(level)) for level in CUT_LEVELS]


cdef struct Solution:
    vec t
    vec span
    vec base
    vec excess  # exp(t) - 1


cdef Solution solution_near(const Extremes* model, const vec* point) noexcept nogil:
    """At a point one last step from the latest visit, which saves a pass over the data."""
    cdef const Visit* visit = &model.latest
    cdef vec step0 = point[0] - visit.first, step1 = point[1] - visit.second
    cdef vec t = away_from_zero(jet_near(visit.t, step0, step1))
    return Solution(
        t, exp(jet_near(visit.log_span, step0, step1)), jet_near(visit.base, step0, step1), expm1(t)
    )


cdef inline vec share_at(const Solution* solution, double y) noexcept nogil:
    """The u at which the standard variable is y."""
    return expm1((y - solution.base) * (solution.t / solution.span)) / solution.excess


cdef inline void below_term(const Point* point, const vec* cuts, vec* out) noexcept nogil:
    cdef int k
    for k in range(CUTS_A_PASS):
        out[k] = select(point.x < cuts[k], 1.0, 0.0)


cdef void sum_below(const Tile* tile, const Arguments* arguments, Sums* sums) noexcept nogil:
    fold(tile, below_term, arguments.values, sums, 0, CUTS_A_PASS)


cdef mask fits_well(const Extremes* model, const Solution* solution, mask wanted) noexcept nogil:
    """Whether Pearson's chi-squared, per unit of weight, is too small for a higher maximum.

    Among simulated mixtures it was at least 0.47 at every maximum that was not the highest. For
    100 values of the family itself it is below 0.24 in 99 samples of 100.
    """
    cdef int k
    cdef Sums sums
    cdef vec[CUTS] cuts
    cdef vec gap, before = vec(0.0), total = vec(0.0)
    cdef double level = 0.0
    for k in range(CUTS):
        cuts[k] = share_at(solution, GUMBEL_CUTS[k] if model.maxima else EXPONENTIAL_CUTS[k])
    for k in range(CUTS):
        if k % CUTS_A_PASS == 0:
            scan_view(model.view, sum_below, &cuts[k], CUTS_A_PASS, wanted, &sums)
        gap = mean_at(model.view.samples, &sums, k % CUTS_A_PASS) - CUT_LEVELS[k]
        total = total + (gap - before) * (gap - before) / (CUT_LEVELS[k] - level)
        before, level = gap, CUT_LEVELS[k]
    return total + before * before / (1.0 - level) < 0.3

# The one maximizer for several unknowns: Newton steps within a radius that adapts.

cdef enum:
    MAX_UNKNOWNS = 3


cdef struct Surface:
    # A mean log-likelihood about one point. Entries of unknowns that are not free are not read.
    vec value  # -inf or NaN rejects the point
    vec[MAX_UNKNOWNS] gradient
    vec[MAX_UNKNOWNS][MAX_UNKNOWNS] curvature  # minus the Hessian; only [i][j] with j <= i is read
    vec[MAX_UNKNOWNS] units  # for each unknown, a change that would matter here
    mask escaped  # may be set where the climb is heading for an edge, to end it


ctypedef void (*Objective)(
    const vec* point, mask active, void* context, Surface* surface
) noexcept nogil
ctypedef mask (*Region)(const vec* point, void* context) noexcept nogil


cdef struct Problem:
    Objective objective
    Region region  # where the objective is defined, which saves evaluations; NULL for everywhere
    void* context
    unsigned free  # a bit for each unknown that may move
    double longest_step  # in units
    double last_step  # in units; it leaves an error of about its square


cdef struct Peak:
    vec[MAX_UNKNOWNS] point  # the start; then the maximum if `found`, else the best point seen
    vec value
    vec[MAX_UNKNOWNS][MAX_UNKNOWNS] curvature  # as in `Surface`, one last step from the maximum
    mask found
    mask escaped


cdef struct Step:
    vec[MAX_UNKNOWNS] move
    vec length  # the largest move in units
    vec gain  # what a quadratic would rise by
    mask concave


cdef inline void newton_step(
    const Surface* surface, const int* unknowns, int count, Step* step
) noexcept nogil:
    """Solve by L D L', with each pivot made positive so that the step always leads uphill."""
    cdef int i, j, k
    cdef vec pivot, reach, unit
    cdef mask concave
    cdef vec[MAX_UNKNOWNS] slope, move
    cdef vec[MAX_UNKNOWNS][MAX_UNKNOWNS] rest, lower
    for i in range(count):
        slope[i] = surface.gradient[unknowns[i]]
        for j in range(i + 1):
            rest[i][j] = surface.curvature[unknowns[i]][unknowns[j]]
    step.concave = every_lane()
    step.gain = step.length = vec(0.0)
    for k in range(count):
        unit = surface.units[unknowns[k]]
        concave = rest[k][k] > 0.0
        step.concave = step.concave & concave
        pivot = 1.0 / larger(magnitude(rest[k][k]), DBL_MIN)
        # Where the surface curves upwards, a saddle included, a short move would be wasted.
        reach = clamp(magnitude(slope[k] * pivot), select(concave, 0.0, 0.25 * unit), 1e30 * unit)
        move[k] = select(slope[k] < 0.0, -reach, reach)
        step.gain = step.gain + 0.5 * move[k] * slope[k]
        for i in range(k + 1, count):
            lower[i][k] = rest[i][k] * pivot
            slope[i] = slope[i] - lower[i][k] * slope[k]
            for j in range(k + 1, i + 1):
                rest[i][j] = rest[i][j] - lower[i][k] * rest[j][k]
    for k in range(count - 1, -1, -1):
        for i in range(k + 1, count):
            move[k] = move[k] - lower[i][k] * move[i]
        step.move[k] = move[k]
        reach = magnitude(move[k]) / surface.units[unknowns[k]]
        step.length = select(reach <= step.length, step.length, reach)


cdef void maximize(const Problem* problem, mask active, Peak* peak) noexcept nogil:
    """Climb from `peak.point` to a local maximum; `found` only where it is strictly concave.

    A lane's path depends on that lane alone. It is neither found nor escaped if the start is
    rejected, if no step leads uphill, or after MAX_ITERATIONS.
    """
    cdef int j, k, _iteration, _halving, count = 0
    cdef int[MAX_UNKNOWNS] unknowns
    cdef vec[MAX_UNKNOWNS] trial
    cdef Surface surface
    cdef Step step, proposal
    cdef mask better, done, outside
    cdef vec size, share
    cdef vec taken = vec(0.0)
    cdef vec radius = vec(min(1.0, problem.longest_step))
    for k in range(MAX_UNKNOWNS):
        trial[k] = peak.point[k]
        step.move[k] = vec(0.0)
        if problem.free >> k & 1:
            unknowns[count] = k
            count += 1
    step.length = vec(0.0)
    memset(peak.curvature, 0, sizeof(peak.curvature))
    peak.value = vec(-INFINITY)
    peak.found = peak.escaped = no_lane()
    for _iteration in range(MAX_ITERATIONS):
        if not any_of(active):
            break
        surface.escaped = no_lane()
        problem.objective(trial, active, problem.context, &surface)
        newton_step(&surface, unknowns, count, &proposal)
        size = larger(magnitude(surface.value), 1.0)
        # Near the top the value changes by less than its rounding, and cannot judge a step.
        better = active & (surface.value + 1e-13 * size >= peak.value)
        better = better & is_finite(surface.value + proposal.gain + proposal.length)
        done = better & proposal.concave & (proposal.length < problem.last_step)
        done = done & (proposal.gain < size * (problem.last_step * problem.last_step))
        peak.value = select(better, surface.value + select(done, proposal.gain, 0.0), peak.value)
        step.length = select(better, proposal.length, step.length)
        for k in range(count):
            step.move[k] = select(better, proposal.move[k], step.move[k])
            peak.point[unknowns[k]] = select(
                better,
                trial[unknowns[k]] + select(done, step.move[k], 0.0),
                peak.point[unknowns[k]],
            )
            for j in range(k + 1):
                peak.curvature[unknowns[k]][unknowns[j]] = select(
                    better,
                    surface.curvature[unknowns[k]][unknowns[j]],
                    peak.curvature[unknowns[k]][unknowns[j]],
                )
        peak.found = peak.found | done
        peak.escaped = peak.escaped | (better & ~done & surface.escaped)
        radius = select(
            better, smaller(larger(radius, 2.0 * taken), problem.longest_step), 0.3 * taken
        )
        active = active & ~peak.found & ~peak.escaped & (radius > 1e-15)

        share = select(active, smaller(radius / step.length, 1.0), 0.0)
        for _halving in range(64):
            for k in range(count):
                trial[unknowns[k]] = peak.point[unknowns[k]] + share * step.move[k]
            if problem.region == NULL:
                break
            outside = active & ~problem.region(trial, problem.context)
            if not any_of(outside):
                break
            share = select(outside, 0.5 * share, share)
        taken = share * step.length


cdef void settle_curvature(const Problem* problem, Peak* peak) noexcept nogil:
    """Take the curvature at each maximum itself. That before the last step is off by its length."""
    cdef int j, k
    cdef Surface surface
    if not any_of(peak.found):
        return
    problem.objective(peak.point, peak.found, problem.context, &surface)
    for k in range(MAX_UNKNOWNS):
        for j in range(k + 1):
            if problem.free >> k & problem.free >> j & 1:
                peak.curvature[k][j] = select(
                    peak.found, surface.curvature[k][j], peak.curvature[k][j]
                )

# Quantiles from tails. Both solvers give NaN where float64 is too coarse or too narrow for them,
# and Python then bisects the floats themselves.

cdef enum:
    QUANTILE_STEPS = 100

ctypedef Place (*Locate)(vec u, const vec* params) noexcept nogil
ctypedef vec (*Cumulative)(vec count, const vec* params) noexcept nogil


cdef vec rough_normal_quantile(vec below, vec above) noexcept nogil:
    """To within 0.003 (Hastings), and 0 only in the middle."""
    cdef vec tail = smaller(below, above), t = sqrt(-2.0 * log(tail))
    cdef vec size = t - (2.30753 + 0.27061 * t) / (1.0 + t * (0.99229 + 0.04481 * t))
    size = select(tail > 0.45, 2.51 * (0.5 - tail), size)
    return select(below < above, -size, size)


cdef vec log_odds_start(vec a, vec b, vec below, vec above) noexcept nogil:
    """The Cornish-Fisher quantile of a beta's ln(x / y) about ln(a / b), or 0 where it is poor."""
    cdef vec z = rough_normal_quantile(below, above)
    cdef vec deviation = sqrt(1.0 / a + 1.0 / b), skew = 1.0 / b - 1.0 / a
    cdef mask fair = (deviation < 1.5) & (magnitude(z * skew) < 3.0 * deviation)
    return select(fair, z * deviation + skew * (z * z + 2.0) * (1.0 / 6), 0.0)


cdef vec invert_tail(
    Locate place_of, const vec* params, vec below, vec above, vec start
) noexcept nogil:
    """The u with these two tails. Near the mode u is 0, which is a safe start."""
    cdef int _step
    cdef Place at
    cdef vec log_tail, near, miss, rise, bend, move, proposal
    cdef vec u = select(magnitude(start) < 600.0, start, 0.0)
    cdef vec low = vec(-700.0), high = vec(700.0), root = vec(NAN)
    cdef vec target = log(smaller(below, above))
    cdef mask far, done, upper = above < below, active = is_finite(target)
    for _step in range(QUANTILE_STEPS):
        at = place_of(u, params)
        log_tail, rise, far = log_near_tail(at), at.hazard, differ(at.upper, upper)
        if any_of(far):
            near = exp(log_tail)
            log_tail = select(far, log1p(-near), log_tail)
            rise = select(far, rise * near / (1.0 - near), rise)
        miss, rise = target - log_tail, select(upper, -rise, rise)
        low = select(differ(miss > 0.0, upper), u, low)
        high = select(differ(miss > 0.0, upper), high, u)
        # Of third order, and exact where the tail's logarithm is linear or exponential in u.
        move = miss / rise
        bend = away_from_zero((at.slope - rise) * move)
        proposal = u + move * (log1p(larger(bend, -0.99)) / bend)
        done = active & (magnitude(miss) < 1e-5) & (magnitude(bend) < 1e-5)
        root = select(done, proposal, root)
        active = active & ~done & (high - low > 1e-14 * magnitude(u))
        if not any_of(active):
            break
        u = select((proposal > low) & (proposal < high), proposal, 0.5 * (low + high))
    return root


cdef vec first_count(
    Cumulative cdf, const vec* params, vec q, vec guess, double least, vec most
) noexcept nogil:
    """The first count whose cdf reaches q, by growing steps from a guess and then bisection."""
    cdef int _step
    cdef vec probe = nearest(guess), stride = vec(1.0), move
    cdef vec below = vec(least - 1.0), above = smaller(most, TWO_TO_52)
    cdef mask reached, active = (above - below > 1.0) & (guess < TWO_TO_52)
    for _step in range(QUANTILE_STEPS):
        if not any_of(active):
            break
        probe = select(active, clamp(probe, below + 1.0, above - 1.0), least)
        reached = cdf(probe, params) >= q
        above = select(active & reached, probe, above)
        below = select(active & ~reached, probe, below)
        move = smaller(stride, floor(0.5 * (above - below)))
        probe = select(reached, probe - move, probe + move)
        stride = 2.0 * stride
        active = active & (above - below > 1.0)
    return select((above - below == 1.0) & (above < TWO_TO_52), above, NAN)

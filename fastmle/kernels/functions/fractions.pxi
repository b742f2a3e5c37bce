# What the tails of the gamma and the beta share. Each is the saddle-point density over a continued
# fraction that has no cancellation, but for very large and very small shapes. The gamma is the
# limit of the beta in which x vanishes and b x stays.

cdef enum:
    # Up to this shape the fractions converge well within MOST_FRACTION_TERMS.
    LARGE_SHAPE = 1000
    MOST_FRACTION_TERMS = 400


cdef struct Fraction:
    vec top
    vec bottom


ctypedef Fraction (*FractionTerm)(double n, const vec* params) noexcept nogil


cdef inline vec continued_fraction(
    vec first, FractionTerm term, const vec* params, mask active
) noexcept nogil:
    """first + top(1) / (bottom(1) + top(2) / ...), for terms that are not far above 1 or n^2."""
    cdef int n, k
    cdef Fraction part, now = Fraction(first, vec(1.0)), before = Fraction(vec(1.0), vec(0.0))
    # The determinant of the last two convergents gives their difference without rounding noise.
    cdef vec shrink, determinant = vec(1.0), value = first
    for n in range(1, <int>MOST_FRACTION_TERMS, 4):
        for k in range(4):
            part = term(n + k, params)
            before.top = multiply_add(part.bottom, now.top, part.top * before.top)
            before.bottom = multiply_add(part.bottom, now.bottom, part.top * before.bottom)
            now, before = before, now
            determinant = determinant * part.top
        shrink = 1.0 / now.bottom
        now = Fraction(now.top * shrink, vec(1.0))
        before = Fraction(before.top * shrink, before.bottom * shrink)
        determinant = determinant * shrink * shrink
        value = select(active, now.top, value)
        active = active & (magnitude(determinant) > 5e-17 * magnitude(now.top * before.bottom))
        if not any_of(active):
            break
    return value


cdef inline vec bell_density(vec t, const vec* params) noexcept nogil:
    cdef vec slope = params[0], mean = params[1], x = params[2], total = params[3]
    cdef vec curve = t * t * polynomial(t, EXP_SERIES, 12)
    return fading_exp(slope * t - mean * curve + total * gap_near_one(x * (t + curve)))


cdef vec bell_hazard(vec slope, vec mean, vec x, vec total) noexcept nogil:
    """For large shapes, at an x up to 1/2, where `total` is a + b and `mean` is x times that."""
    cdef vec[4] params
    params[0], params[1], params[2], params[3] = slope, mean, x, total
    cdef vec reach = reach_of(magnitude(slope), smaller(mean * (1.0 - x), 1e300))
    return 1.0 / (reach * average(bell_density, params, select(slope > 0.0, -reach, reach)))


cdef vec area_up_to(vec end, vec a, vec b_end, vec log_share, mask active) noexcept nogil:
    """The integral of t^(a - 1) (1 - end t)^(b - 1) from exp(log_share) to 1, given b end."""
    cdef int n
    cdef vec share = exp(log_share), rest = -expm1(log_share)
    cdef vec factor = vec(1.0), part = -expm1(a * log_share), area = part / a
    for n in range(1, <int>MOST_FRACTION_TERMS):
        factor = factor * (end - b_end * (1.0 / n))
        part = multiply_add(share, part, rest)
        area = add_where(active, area, factor * part / (a + <double>n))
        active = active & (magnitude(factor) > 1e-18)
        if not any_of(active):
            break
    return area


cdef inline mask is_lopsided(Place at, vec a, mask below) noexcept nogil:
    """Where a small shape has put so much below the point that the rest would lose its digits."""
    below = below & (a < 1.0)
    return below & (near_tail(at) > 0.9) if any_of(below) else below

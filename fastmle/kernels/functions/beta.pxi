# The beta's tails and quantiles, in u = ln(x / y), where y is 1 - x. Only the smaller of x and y
# needs to have all its digits.

cdef enum:
    # Binomial coefficients of up to this many trials are exact in float64.
    FEW_TRIALS = 50


cdef struct Beta:
    vec a
    vec b
    vec x
    vec y
    vec slope  # a y - b x


cdef inline Beta mirrored_where(mask where, Beta at) noexcept nogil:
    cdef Beta other = Beta(at.b, at.a, at.y, at.x, -at.slope)
    blend_vectors(where, &other, &at, sizeof(Beta))
    return at


cdef inline Fraction beta_term(double n, const vec* params) noexcept nogil:
    """The even part of the usual fraction, as DiDonato and Morris arrange it."""
    cdef vec a = params[0], b = params[1], x = params[2], y = params[3]
    cdef vec first = params[4], shrink = params[5]
    cdef vec narrow = 1.0 / (a + (2 * n - 1))
    cdef vec common = (b - n) * x * narrow * (n * shrink)
    cdef vec rest = (a + n) / (a + (2 * n + 1)) * multiply_add(1.0 + y, n, first)
    return Fraction(
        common * ((a + (n - 1)) * narrow) * ((a + b + (n - 1)) * x * shrink),
        multiply_add(rest + n, shrink, common),
    )


cdef vec beta_hazard(Beta at, mask active) noexcept nogil:
    """That of the tail below an x of at most (a + 1) / (a + b + 2)."""
    cdef vec[6] params
    cdef vec unit = magnitude(at.slope) + 1.0
    params[0], params[1], params[2], params[3] = at.a, at.b, at.x, at.y
    params[4], params[5] = at.slope + 1.0, 1.0 / unit
    cdef vec first = at.a / (at.a + 1.0) * (params[4] * params[5])
    return continued_fraction(first, beta_term, params, active) * unit


cdef vec lopsided_hazard(Beta at, vec log_mass, mask active) noexcept nogil:
    """That of the tail above a small x: what lies beyond the fraction's end, and what before."""
    cdef vec total = at.a + at.b + 2.0
    cdef vec x = (at.a + 1.0) / total, y = (at.b + 1.0) / total
    cdef vec area = area_up_to(x, at.a, at.b * x, log_ratio(at.x, x), active)
    area = area * exp(-at.b * log1p(-x)) + 1.0 / beta_hazard(Beta(at.b, at.a, y, x, y - x), active)
    return exp(log_mass - log_any_binomial(at.a, at.b, x, y)) / area


cdef Place beta_place(vec a, vec b, vec x, vec y) noexcept nogil:
    cdef Place at
    cdef Beta near, given = Beta(a, b, x, y, -binomial_surplus(a, b, x, y))
    cdef vec hazard, fewer = smaller(a, b)
    cdef mask large = fewer > <double>LARGE_SHAPE
    at.log_mass, at.rate = log_any_binomial(a, b, x, y), fewer / (1.0 + fewer / larger(a, b))
    at.slope, at.hazard = given.slope, vec(0.0)
    at.upper = given.slope <= select(large, 0.0, x - y)
    if any_of(large):
        near = mirrored_where(x > y, given)
        at.hazard = bell_hazard(near.slope, (a + b) * near.x, near.x, a + b)
    if all_of(large):
        return at
    near = mirrored_where(at.upper, given)
    at.hazard = select(large, at.hazard, beta_hazard(near, ~large))
    cdef mask lopsided = is_lopsided(at, near.a, ~large)
    if any_of(lopsided):
        hazard = lopsided_hazard(near, at.log_mass, lopsided)
        at.hazard = select(lopsided, hazard, at.hazard)
        at.upper = differ(at.upper, lopsided)
    return at


cdef vec sum_of_trials(Beta given, mask active) noexcept nogil:
    """The cdf for whole shapes, as a binomial tail. It is exact where it can be, as for a coin."""
    cdef int k = 0
    cdef mask upper = given.slope < 0.0
    cdef Beta near = mirrored_where(upper, given)
    cdef vec trials = near.a + near.b - 1.0, ways = vec(1.0), power = vec(1.0), total = vec(0.0)
    while any_of(active):
        total = select(active, total * near.x, total)
        total = add_where(near.b > <double>k, total, ways * power)
        ways = multiply_add(ways, (trials - <double>k) * (1.0 / (k + 1)), TWO_TO_52) - TWO_TO_52
        power = power * near.y
        k += 1
        active = active & (trials >= <double>k)
    return select(upper, 1.0 - total, total)


cdef vec beta_cdf(vec a, vec b, vec x, vec y) noexcept nogil:
    cdef vec cdf = vec(0.0)
    cdef mask summed = (a + b <= <double>FEW_TRIALS + 1.0) & (a == nearest(a)) & (b == nearest(b))
    if any_of(summed):
        cdf = sum_of_trials(Beta(a, b, x, y, a * y - b * x), summed)
    if not all_of(summed):
        cdf = select(summed, cdf, tail_at(beta_place(a, b, x, y), no_lane()))
    return select((a == b) & (x == y), 0.5, cdf)


cdef vec apply_beta_cdf(const vec* operands) noexcept nogil:
    return beta_cdf(operands[0], operands[1], operands[2], operands[3])


cdef vec apply_beta_log_tail(const vec* operands) noexcept nogil:
    return log_near_tail(beta_place(operands[0], operands[1], operands[2], operands[3]))


cdef inline vec beta_odds(vec u, const vec* shapes) noexcept nogil:
    return shapes[0] / shapes[1] * exp(u)


cdef Place locate_beta(vec u, const vec* shapes) noexcept nogil:
    cdef vec odds = smaller(beta_odds(u, shapes), DBL_MAX)
    return beta_place(shapes[0], shapes[1], odds / (1.0 + odds), 1.0 / (1.0 + odds))


cdef vec odds_at(const vec* shapes, vec below, vec above, vec start) noexcept nogil:
    """x / y at the quantile with these two tails."""
    cdef vec odds = beta_odds(invert_tail(locate_beta, shapes, below, above, start), shapes)
    odds = select((shapes[0] == shapes[1]) & (below == above), 1.0, odds)
    return select((odds > 1e-300) & (odds < 1e300), odds, NAN)


cdef vec beta_quantile(const vec* shapes, vec below, vec above) noexcept nogil:
    cdef vec start = log_odds_start(shapes[0], shapes[1], below, above)
    cdef vec odds = odds_at(shapes, below, above, start)
    return select(odds < 1.0, odds / (1.0 + odds), 1.0 - 1.0 / (1.0 + odds))


cdef vec apply_beta_ppf(const vec* operands) noexcept nogil:
    return beta_quantile(&operands[1], operands[0], 1.0 - operands[0])


cdef vec apply_beta_isf(const vec* operands) noexcept nogil:
    return beta_quantile(&operands[1], 1.0 - operands[0], operands[0])


register_pointwise("beta_cdf", apply_beta_cdf, 4)
register_pointwise("beta_log_tail", apply_beta_log_tail, 4)
register_pointwise("beta_ppf", apply_beta_ppf, 3)
register_pointwise("beta_isf", apply_beta_isf, 3)

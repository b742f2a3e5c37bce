# The gamma's tails and quantiles, in u = ln x.


cdef inline Fraction gamma_term(double n, const vec* params) noexcept nogil:
    cdef vec top = multiply_add(params[1], n, params[0]) * n
    return Fraction(top, multiply_add(params[3], n, params[2]))


cdef vec gamma_hazard(vec z, vec shape, mask upper, mask active) noexcept nogil:
    """By Legendre's fraction above shape + 1, and below it by that of the next shape."""
    cdef vec[4] params
    cdef vec first = select(upper, z - shape, shape - z) + 1.0, shrink = 1.0 / (first + 1.0)
    params[0] = select(upper, shape, z) * shrink * shrink
    params[1] = select(upper, -shrink * shrink, 0.0)
    params[2] = first * shrink
    params[3] = select(upper, 2.0 * shrink, shrink)
    cdef vec fraction = continued_fraction(params[2], gamma_term, params, active) * (first + 1.0)
    return select(upper, fraction, shape / (1.0 + z / fraction))


cdef Place gamma_place(vec x, vec shape, vec scale) noexcept nogil:
    cdef vec end, area, z = x / scale, zero = vec(0.0), rate = shape
    # The upper tail is proportional to a smaller shape, whose products would lose digits.
    shape = larger(shape, 1e-100)
    cdef mask large = shape > <double>LARGE_SHAPE
    cdef Place at = Place(log_poisson(shape, x, scale), shape, shape - z, zero, z >= shape + 1.0)
    if not all_of(large):
        at.hazard = gamma_hazard(z, shape, at.upper, ~large)
    if any_of(large):
        at.hazard = select(large, bell_hazard(at.slope, z, zero, zero), at.hazard)
        at.upper = at.upper | (large & (at.slope <= 0.0))
    cdef mask lopsided = is_lopsided(at, shape, ~at.upper)
    if any_of(lopsided):
        end = shape + 1.0
        area = exp(end) * area_up_to(zero, shape, end, log_ratio(x, scale) - log(end), lopsided)
        area = area + 1.0 / gamma_hazard(end, shape, every_lane(), lopsided)
        area = area * exp(log_poisson(shape, end, vec(1.0)) - at.log_mass)
        at.hazard, at.upper = select(lopsided, 1.0 / area, at.hazard), at.upper | lopsided
    at.rate = rate
    return at


cdef vec apply_gamma_cdf(const vec* operands) noexcept nogil:
    return tail_at(gamma_place(operands[0], operands[1], operands[2]), no_lane())


cdef vec apply_gamma_sf(const vec* operands) noexcept nogil:
    return tail_at(gamma_place(operands[0], operands[1], operands[2]), every_lane())


cdef vec apply_gamma_log_tail(const vec* operands) noexcept nogil:
    return log_near_tail(gamma_place(operands[0], operands[1], operands[2]))


cdef Place locate_gamma(vec u, const vec* shape) noexcept nogil:
    return gamma_place(shape[0] * exp(u), shape[0], vec(1.0))


cdef vec gamma_quantile(const vec* params, vec below, vec above) noexcept nogil:
    cdef vec start = log_odds_start(params[0], vec(INFINITY), below, above)
    cdef vec z = params[0] * exp(invert_tail(locate_gamma, params, below, above, start))
    return select(is_normal(z), z * params[1], NAN)


cdef vec apply_gamma_ppf(const vec* operands) noexcept nogil:
    return gamma_quantile(&operands[1], operands[0], 1.0 - operands[0])


cdef vec apply_gamma_isf(const vec* operands) noexcept nogil:
    return gamma_quantile(&operands[1], 1.0 - operands[0], operands[0])


register_pointwise("gamma_cdf", apply_gamma_cdf, 3)
register_pointwise("gamma_sf", apply_gamma_sf, 3)
register_pointwise("gamma_log_tail", apply_gamma_log_tail, 3)
register_pointwise("gamma_ppf", apply_gamma_ppf, 3)
register_pointwise("gamma_isf", apply_gamma_isf, 3)

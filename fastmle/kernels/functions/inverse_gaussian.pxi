# The inverse Gaussian, in u = ln x. With the normal's density f and Mills ratio R, its tails are
# f(z) (R(-z) + R(z + gap)) below and f(z) (R(z) - R(z + gap)) above.


cdef inline vec wald_score(vec x, vec mean, vec shape) noexcept nogil:
    return (x - mean) / sqrt(x) / mean * sqrt(shape)


cdef inline vec wald_log_mass(vec z) noexcept nogil:
    return -0.5 * z * z - 0.5 * LN_2PI


cdef inline vec mills_drop(vec t, const vec* params) noexcept nogil:
    """The integrand of (R(z) - R(z + gap)) / gap, where gap t is at most 1 or so."""
    cdef vec z = params[0], fall = larger(params[1] * t, 1e-100)
    return fading_exp(-t * multiply_add(t, 0.5, z)) * t * (-expm1(-fall) / fall)


cdef Place wald_place(vec x, vec mean, vec shape) noexcept nogil:
    cdef Place at
    cdef vec[2] params
    cdef vec reach, z = wald_score(x, mean, shape), size = magnitude(z)
    at.log_mass, at.rate = wald_log_mass(z), sqrt(shape) / sqrt(x)
    cdef vec gap = 2.0 * at.rate, mirror = z + gap
    cdef vec excess = normal_excess(smaller(size, 1e20))
    cdef vec later = normal_excess(smaller(mirror, 1e20))
    cdef vec near = size + excess, far = mirror + later
    at.slope, at.upper = -0.5 - 0.5 * z * mirror, z > 0.0
    cdef vec above = 0.5 * near * far / (1.0 + (later - excess) / gap)
    at.hazard = select(at.upper, above, at.rate * near / (1.0 + near / far))
    cdef mask close = gap * larger(z, 1.0) < 0.25
    if any_of(close):
        params[0], params[1], reach = z, gap, reach_of(z, vec(1.0))
        at.hazard = select(close, 0.5 / reach / average(mills_drop, params, reach), at.hazard)
        at.upper = at.upper | close
    return at


cdef vec apply_wald_logpdf(const vec* operands) noexcept nogil:
    cdef vec x = operands[0], shape = operands[2]
    return wald_log_mass(wald_score(x, operands[1], shape)) + (0.5 * log(shape) - 1.5 * log(x))


cdef vec apply_wald_cdf(const vec* operands) noexcept nogil:
    return tail_at(wald_place(operands[0], operands[1], operands[2]), no_lane())


cdef vec apply_wald_sf(const vec* operands) noexcept nogil:
    return tail_at(wald_place(operands[0], operands[1], operands[2]), every_lane())


cdef vec apply_wald_log_tail(const vec* operands) noexcept nogil:
    return log_near_tail(wald_place(operands[0], operands[1], operands[2]))


cdef inline vec wald_value(vec u, const vec* params) noexcept nogil:
    cdef vec least = smaller(params[0], params[1])
    return least / (1.0 + least / larger(params[0], params[1])) * exp(u)


cdef Place locate_wald(vec u, const vec* params) noexcept nogil:
    cdef vec x = clamp(wald_value(u, params), vec(DBL_MIN), vec(DBL_MAX))
    return wald_place(x, params[0], params[1])


cdef vec apply_wald_ppf(const vec* operands) noexcept nogil:
    cdef vec q = operands[0]
    return wald_value(invert_tail(locate_wald, &operands[1], q, 1.0 - q, vec(0.0)), &operands[1])


register_pointwise("inverse_gaussian_logpdf", apply_wald_logpdf, 3)
register_pointwise("inverse_gaussian_cdf", apply_wald_cdf, 3)
register_pointwise("inverse_gaussian_sf", apply_wald_sf, 3)
register_pointwise("inverse_gaussian_log_tail", apply_wald_log_tail, 3)
register_pointwise("inverse_gaussian_ppf", apply_wald_ppf, 3)

# The von Mises distribution, as a function of the deviation from its location, in [-pi, pi].


cdef inline vec von_mises_log_density(vec half_sine, vec kappa) noexcept nogil:
    return -2.0 * (kappa * half_sine * half_sine) - (LN_2PI + log_scaled_bessel(kappa))


cdef inline vec arc_density(vec arc, const vec* params) noexcept nogil:
    """The density an arc further on, as a share of that at the deviation."""
    cdef vec kappa = params[0], sine = params[1], cosine = params[2]
    cdef HalfAngle step = halve(arc)
    return fading_exp(-2.0 * (kappa * step.sine * (sine * step.cosine + cosine * step.sine)))


cdef Place von_mises_place(vec deviation, vec kappa) noexcept nogil:
    cdef vec[3] params
    cdef vec size = magnitude(deviation)
    # As the sine of what is left to pi, the cosine keeps its digits where it vanishes.
    cdef vec sine = halve(size).sine, cosine = halve((M_PI - size) + PI_ERROR).sine
    # The density has faded where the squared sine has risen by this much.
    cdef vec rise = smaller(0.5 * <double>DECAY / magnitude(kappa), cosine * cosine)
    cdef vec last_sine = sqrt(sine * sine + rise), last_cosine = sqrt(cosine * cosine - rise)
    cdef vec arc = 2.0 * arctangent(
        rise / (last_sine * cosine + last_cosine * sine), last_cosine * cosine + last_sine * sine
    )
    params[0], params[1], params[2] = kappa, 2.0 * sine * cosine, (cosine - sine) * (cosine + sine)
    return Place(
        select(size < M_PI, von_mises_log_density(sine, kappa), -INFINITY),
        vec(1.0),
        select(deviation < 0.0, kappa, -kappa) * params[1],
        1.0 / (arc * average(arc_density, params, arc)),
        deviation >= 0.0,
    )


cdef vec apply_von_mises_deviation(const vec* operands) noexcept nogil:
    """Of x from loc. The two ends are one angle, so rounding must not take either to the other."""
    cdef vec x = operands[0], loc = operands[1]
    cdef mask inside = (x >= loc - M_PI) & (x <= loc + M_PI)
    return select(inside, clamp(x - loc, vec(-M_PI), vec(M_PI)), turn_between(wrap(loc), wrap(x)))


cdef vec apply_von_mises_logpdf(const vec* operands) noexcept nogil:
    return von_mises_log_density(halve(operands[0]).sine, operands[1])


cdef vec apply_von_mises_sf(const vec* operands) noexcept nogil:
    cdef vec sf = tail_at(von_mises_place(operands[0], operands[1]), every_lane())
    return select(operands[0] == 0.0, 0.5, sf)


cdef vec apply_von_mises_log_tail(const vec* operands) noexcept nogil:
    return log_near_tail(von_mises_place(operands[0], operands[1]))


cdef Place locate_von_mises(vec u, const vec* kappa) noexcept nogil:
    """In u = -ln(1 - deviation / pi), in which the end of the tail is linear."""
    cdef vec deviation = -M_PI * expm1(-larger(u, 0.0)), left = M_PI - deviation
    cdef Place at = von_mises_place(deviation, kappa[0])
    return Place(at.log_mass, left, at.slope * left - 1.0, at.hazard * left, at.upper)


cdef vec apply_von_mises_ppf(const vec* operands) noexcept nogil:
    cdef vec q = operands[0], tail = smaller(q, 1.0 - q)
    cdef vec u = invert_tail(locate_von_mises, &operands[1], vec(1.0), tail, vec(0.0))
    cdef vec size = -M_PI * expm1(-u)
    return select(q == 0.5, 0.0, select(q < 0.5, -size, size))


cdef inline vec square_density(vec arc, const vec* params) noexcept nogil:
    return (arc * params[3]) * (arc * params[3]) * arc_density(arc, params)


cdef vec apply_von_mises_variance(const vec* operands) noexcept nogil:
    """The mean square of the deviation."""
    cdef vec[4] params
    cdef vec kappa = operands[0], rise = smaller(0.5 * <double>DECAY / magnitude(kappa), 1.0)
    cdef vec arc = 2.0 * arctangent(sqrt(rise), sqrt(1.0 - rise))
    params[0], params[1], params[2], params[3] = kappa, vec(0.0), vec(1.0), 1.0 / arc
    cdef vec share = average(square_density, params, arc) / average(arc_density, params, arc)
    return select(kappa < INFINITY, share * arc * arc, select(is_nan(kappa), NAN, 0.0))


register_pointwise("von_mises_deviation", apply_von_mises_deviation, 2)
register_pointwise("von_mises_variance", apply_von_mises_variance, 1)
register_pointwise("von_mises_logpdf", apply_von_mises_logpdf, 2)
register_pointwise("von_mises_sf", apply_von_mises_sf, 2)
register_pointwise("von_mises_log_tail", apply_von_mises_log_tail, 2)
register_pointwise("von_mises_ppf", apply_von_mises_ppf, 2)

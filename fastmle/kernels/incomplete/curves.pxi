# The standard distributions. Each gives, with two derivatives in z, the log-density where `exact`,
# else the log-probability above z where `above`, else that below z. None underflows in a tail.

ctypedef Curve (*Curves)(vec z, mask exact, mask above) noexcept nogil


cdef inline vec log_near_one(vec ratio, vec excess) noexcept nogil:
    """As `near_one`, for a ratio that is a normal number."""
    cdef Split parts = split_normal(ratio)
    cdef vec f = select(parts.exponent == 0.0, excess, parts.mantissa - 1.0)
    return multiply_add(parts.exponent, LN2, f - gap_near_one(f))


cdef inline Curve normal_curves(vec z, mask exact, mask above) noexcept nogil:
    cdef vec log_density = multiply_add(-0.5 * z, z, -0.5 * LN_2PI)
    if all_of(exact):
        return Curve(log_density, -z, vec(1.0))
    cdef vec out = select(above, z, -z)
    cdef vec t = smaller(magnitude(z), 1e25)
    cdef vec excess = normal_excess(t)
    cdef vec hazard = magnitude(z) + excess
    cdef vec density = fading_exp(log_density)
    cdef vec tail = density / hazard
    cdef mask far = out > 0.0
    cdef vec ratio = select(far, hazard, 1.0 - tail)
    cdef vec logarithm = log_near_one(ratio, select(far, hazard - 1.0, -tail))
    cdef vec fall = select(far, hazard, density / (1.0 - tail))
    return Curve(
        select(exact, log_density, select(far, log_density - logarithm, logarithm)),
        select(exact, -z, select(above, -fall, fall)),
        select(exact, 1.0, select(far, (t + excess) * excess, fall * (fall + t))),
    )


cdef inline Curve logistic_curves(vec z, mask exact, mask above) noexcept nogil:
    cdef vec distance = magnitude(z)
    cdef vec odds = fading_exp(-distance)
    cdef vec tail = odds / (1.0 + odds)
    cdef vec density = multiply_add(-tail, tail, tail)
    cdef vec logarithm = log_near_one(1.0 + odds, odds)
    cdef vec below_z = select(z < 0.0, tail, 1.0 - tail)
    cdef vec above_z = select(z < 0.0, 1.0 - tail, tail)
    return Curve(
        -logarithm - select(exact, distance + logarithm, larger(select(above, z, -z), 0.0)),
        select(exact, above_z - below_z, select(above, -below_z, above_z)),
        select(exact, density + density, density),
    )


cdef inline Curve below_least_gumbel(vec z, vec hazard) noexcept nogil:
    hazard = smaller(hazard, 700.0)
    cdef vec mass, survival = exp_and_rest(-hazard, &mass)
    cdef vec slope = hazard * survival / mass
    cdef vec value = select(z < -700.0, z, log_near_one(mass, -survival))
    return Curve(value, slope, slope * (slope + hazard - 1.0))


cdef inline Curve least_gumbel_curves(vec z, mask exact, mask above) noexcept nogil:
    """The Gumbel distribution for minima, which is that of a Weibull's logarithm."""
    cdef Curve other
    cdef vec hazard = select(z > 700.0, INFINITY, raised_exp(larger(z, -700.0), 0.0))
    cdef Curve curve = Curve(
        select(exact, z, 0.0) - hazard, select(exact, 1.0, 0.0) - hazard, hazard
    )
    cdef mask below = ~(exact | above)
    if any_of(below):
        other = below_least_gumbel(z, hazard)
        curve.value = select(below, other.value, curve.value)
        curve.slope = select(below, other.slope, curve.slope)
        curve.bend = select(below, other.bend, curve.bend)
    return curve


cdef inline Curve gumbel_curves(vec z, mask exact, mask above) noexcept nogil:
    cdef Curve curve = least_gumbel_curves(-z, exact, ~above)
    return Curve(curve.value, -curve.slope, curve.bend)

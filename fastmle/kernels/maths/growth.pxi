# (exp(x) - 1) / x, through which the extreme-value families pass smoothly at a shape of 0.


cdef struct Growth:
    vec ratio  # (exp(x) - 1) / x
    vec slope  # the first two derivatives of its logarithm
    vec bend


cdef double[6] GROWTH_SLOPES, GROWTH_BENDS
GROWTH_SLOPES[:] = [
    1. / 12, -1. / 720, 1. / 30240, -1. / 1209600, 1. / 47900160, -691. / 1307674368000
]
GROWTH_BENDS[:] = [(2 * k + 1) * slope for k, slope in enumerate(GROWTH_SLOPES)]


cdef Growth growth(vec x) noexcept nogil:
    cdef Growth result
    cdef mask near = magnitude(x) < 0.25
    cdef vec excess = expm1(x)
    cdef vec over_x = 1.0 / x, over_excess = 1.0 / excess
    result.ratio = select(x == 0.0, 1.0, excess / x)
    result.slope = select(
        near, 0.5 + x * polynomial(x * x, GROWTH_SLOPES, 6), (1.0 + over_excess) - over_x
    )
    result.bend = select(
        near,
        polynomial(x * x, GROWTH_BENDS, 6),
        over_x * over_x - over_excess * (1.0 + over_excess),
    )
    return result

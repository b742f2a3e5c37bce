# How the tails of the standard distributions fall off.

# The normal's hazard less t, for t >= 0, as top(t) / (1 + t bottom(t)): a least-squares fit of the
# relative error on the whole half line, where it stays below 2e-15.
cdef double[10] EXCESS_TOP
EXCESS_TOP[:] = [
    0.7978845608028646, 1.0647579378299283, 0.7175599941745914, 0.3130784647933576,
    0.09637293787654685, 0.02159515040674495, 0.0035206552431874994, 0.0004042312149007439,
    2.9942996856281046e-05, 1.1127245989715934e-06,
]
cdef double[10] EXCESS_BOTTOM
EXCESS_BOTTOM[:] = [
    1.7899057528136422, 1.577884331708499, 0.8904382955073898, 0.35389016219802893,
    0.10323458899726408, 0.022396936514676117, 0.0035805412366114488, 0.0004064566641003656,
    2.994299685627728e-05, 1.1127245989715949e-06,
]


cdef inline vec normal_excess(vec t) noexcept nogil:
    return polynomial(t, EXCESS_TOP, 10) / multiply_add(t, polynomial(t, EXCESS_BOTTOM, 10), 1.0)


cdef inline vec fading_exp(vec x) noexcept nogil:
    """exp(x) for x <= 0, which stops short of underflow."""
    return raised_exp(larger(x, -700.0), 0.0)


cdef inline vec exp_and_rest(vec x, vec* rest) noexcept nogil:
    """As `fading_exp`, with all the digits of 1 - exp(x) in `rest`."""
    cdef Split parts = reduce_exp(larger(x, -700.0))
    cdef vec whole = (1.0 + parts.mantissa) * power_of_two(parts.exponent)
    rest[0] = select(parts.exponent == 0.0, -parts.mantissa, 1.0 - whole)
    return whole

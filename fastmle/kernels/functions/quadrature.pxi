# Tails as integrals of positive functions, where a closed form cancels or a fraction is slow.

cdef enum:
    NODES = 36
    # An integrand that has fallen by a factor of exp(DECAY) has nothing more to add.
    DECAY = 40

ctypedef vec (*Integrand)(vec t, const vec* params) noexcept nogil

# Gauss-Legendre on [0, 1].
cdef double[NODES] NODE_PLACES, NODE_WEIGHTS


cdef void fill_nodes() noexcept:
    cdef int i, degree, _step
    cdef long double x, value, before, slope = 1
    for i in range(NODES // 2):
        x = scalar_cos(M_PI * (i + 0.75) / (<int>NODES + 0.5))
        for _step in range(5):
            value, before = x, 1
            for degree in range(2, <int>NODES + 1):
                value, before = x * value + (x * value - before) * (degree - 1) / degree, value
            slope = <int>NODES * (before - x * value) / (1 - x * x)
            x -= value / slope
        NODE_PLACES[i], NODE_PLACES[NODES - 1 - i] = (1 - x) / 2, (1 + x) / 2
        NODE_WEIGHTS[i] = NODE_WEIGHTS[NODES - 1 - i] = 1 / ((1 - x * x) * slope * slope)


fill_nodes()


cdef inline vec average(Integrand integrand, const vec* params, vec reach) noexcept nogil:
    """The mean from 0 to `reach` of a smooth function that falls by no more than about DECAY."""
    cdef int i
    cdef vec total = vec(0.0)
    for i in range(NODES):
        total = multiply_add(integrand(reach * NODE_PLACES[i], params), NODE_WEIGHTS[i], total)
    return total


cdef vec reach_of(vec slope, vec bend) noexcept nogil:
    """The positive t at which slope t + bend t^2 / 2 is DECAY."""
    return <double>DECAY / (0.5 * slope + hypot(0.5 * slope, sqrt(0.5 * <double>DECAY * bend)))

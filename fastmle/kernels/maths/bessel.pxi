# The modified Bessel functions I0 and I1, in the combinations that a von Mises likelihood needs.

cdef enum:
    # The power series serve below this argument, and the asymptotic ones from it on.
    BESSEL_SWITCH = 20
    BESSEL_TERMS = 34
    FAR_BESSEL_TERMS = 26

# I0 and 2 I1 / x in x^2 / 4; then I0 and I0 - I1, over exp(x) / sqrt(2 pi x), in 1 / x.
cdef double[BESSEL_TERMS] I0_SERIES, I1_SERIES, FAR_I0_SERIES, FAR_GAP_SERIES


cdef void fill_bessel_series() noexcept:
    cdef int k
    I0_SERIES[0] = I1_SERIES[0] = FAR_I0_SERIES[0] = 1.0
    FAR_GAP_SERIES[0] = 0.0
    for k in range(1, <int>BESSEL_TERMS):
        I0_SERIES[k] = I0_SERIES[k - 1] / (k * k)
        I1_SERIES[k] = I0_SERIES[k] / (k + 1)
        FAR_I0_SERIES[k] = FAR_I0_SERIES[k - 1] * ((2 * k - 1) * (2 * k - 1)) / (8 * k)
        FAR_GAP_SERIES[k] = FAR_I0_SERIES[k] * (4 * k) / (2 * k - 1)


fill_bessel_series()


cdef vec bessel_shortfall(vec x) noexcept nogil:
    """I0(x) / I1(x) - 1, for x > 0."""
    cdef vec power, zeroth, gap, shortfall = vec(0.0)
    cdef mask near = x < <double>BESSEL_SWITCH
    if any_of(near):
        power = 0.25 * x * x
        zeroth = polynomial(power, I0_SERIES, BESSEL_TERMS)
        shortfall = zeroth / (0.5 * x * polynomial(power, I1_SERIES, BESSEL_TERMS)) - 1.0
    if all_of(near):
        return shortfall
    power = 1.0 / x
    gap = polynomial(power, FAR_GAP_SERIES, FAR_BESSEL_TERMS)
    zeroth = polynomial(power, FAR_I0_SERIES, FAR_BESSEL_TERMS)
    return select(near, shortfall, gap / (zeroth - gap))


cdef vec log_scaled_bessel(vec x) noexcept nogil:
    """ln I0(x) - x, for x >= 0."""
    cdef mask near = x < <double>BESSEL_SWITCH
    cdef vec value = polynomial(0.25 * x * x, I0_SERIES, BESSEL_TERMS)
    if not all_of(near):
        value = select(near, value, polynomial(1.0 / x, FAR_I0_SERIES, FAR_BESSEL_TERMS) / sqrt(x))
    return log(value) - select(near, x, 0.5 * LN_2PI)

# The cdf of each count, and the quantiles that are searched for on that very function, so that
# ppf(cdf(x)) is x. A `ppf` takes q, the normal's quantile there, and the parameters.


cdef inline vec skewed_guess(vec z, vec mean, vec variance, vec third_over_second) noexcept nogil:
    """The Cornish-Fisher quantile, from the first three cumulants."""
    return mean + sqrt(variance) * z + third_over_second * (z * z - 1.0) * (1.0 / 6)


cdef vec poisson_cdf(vec x, const vec* rate) noexcept nogil:
    return tail_at(gamma_place(rate[0], x + 1.0, vec(1.0)), every_lane())


cdef vec binomial_cdf(vec x, const vec* params) noexcept nogil:
    return beta_cdf(params[0] - x, x + 1.0, 1.0 - params[1], params[1])


cdef vec negative_binomial_cdf(vec x, const vec* params) noexcept nogil:
    return beta_cdf(params[0], x + 1.0, params[1], 1.0 - params[1])


cdef vec geometric_cdf(vec x, const vec* p) noexcept nogil:
    return select(x == 1.0, p[0], -expm1(x * log1p(-p[0])))


cdef vec apply_poisson_cdf(const vec* operands) noexcept nogil:
    return poisson_cdf(operands[0], &operands[1])


cdef vec apply_binomial_cdf(const vec* operands) noexcept nogil:
    return binomial_cdf(operands[0], &operands[1])


cdef vec apply_negative_binomial_cdf(const vec* operands) noexcept nogil:
    return negative_binomial_cdf(operands[0], &operands[1])


cdef vec apply_geometric_cdf(const vec* operands) noexcept nogil:
    return geometric_cdf(operands[0], &operands[1])


cdef vec apply_poisson_ppf(const vec* operands) noexcept nogil:
    cdef vec guess = skewed_guess(operands[1], operands[2], operands[2], vec(1.0))
    return first_count(poisson_cdf, &operands[2], operands[0], guess, 0, vec(INFINITY))


cdef vec apply_binomial_ppf(const vec* operands) noexcept nogil:
    cdef vec trials = operands[2], p = operands[3]
    cdef vec guess = skewed_guess(operands[1], trials * p, trials * p * (1.0 - p), 1.0 - 2.0 * p)
    return first_count(binomial_cdf, &operands[2], operands[0], guess, 0, trials)


cdef vec apply_negative_binomial_ppf(const vec* operands) noexcept nogil:
    cdef vec p = operands[3], mean = operands[2] * (1.0 - p) / p
    cdef vec guess = skewed_guess(operands[1], mean, mean / p, (2.0 - p) / p)
    return first_count(negative_binomial_cdf, &operands[2], operands[0], guess, 0, vec(INFINITY))


cdef vec apply_geometric_ppf(const vec* operands) noexcept nogil:
    """Of q and p alone."""
    cdef vec guess = log1p(-operands[0]) / log1p(-operands[1]) + 0.5
    return first_count(geometric_cdf, &operands[1], operands[0], guess, 1, vec(INFINITY))


register_pointwise("poisson_cdf", apply_poisson_cdf, 2)
register_pointwise("binomial_cdf", apply_binomial_cdf, 3)
register_pointwise("negative_binomial_cdf", apply_negative_binomial_cdf, 3)
register_pointwise("geometric_cdf", apply_geometric_cdf, 2)
register_pointwise("poisson_ppf", apply_poisson_ppf, 3)
register_pointwise("binomial_ppf", apply_binomial_ppf, 4)
register_pointwise("negative_binomial_ppf", apply_negative_binomial_ppf, 4)
register_pointwise("geometric_ppf", apply_geometric_ppf, 2)

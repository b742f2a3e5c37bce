cdef inline unsigned hypergeometric_needs(const Request* _request) noexcept nogil:
    return MEAN


cdef struct Quotient:
    vec whole
    mask exact


cdef inline Quotient divide_product(vec a, vec b, vec extra, vec divisor) noexcept nogil:
    """The integer quotient of a b + extra, exact although the product may pass 2^53."""
    cdef Quotient quotient
    cdef Wide product = exact_product(a, b)
    cdef vec guess = floor((product.value + extra) / divisor)
    cdef vec rest = fused(-guess, divisor, product.value) + (product.error + extra)
    quotient.whole = guess
    if any_of((rest < 0.0) | (rest >= divisor)):
        guess = floor(rest / divisor)
        quotient.whole = quotient.whole + guess
        rest = rest - guess * divisor
    quotient.exact = rest == 0.0
    return quotient


cdef vec hypergeometric_loglik(vec population, vec marked, vec hits, vec misses) noexcept nogil:
    """The log-probability of the draws in their order, as a correction to independent draws."""
    cdef vec plain = population - marked
    cdef vec p = marked / population
    cdef vec q = plain / population
    cdef vec left = log_binomial(marked - hits, larger(plain - misses, 0.0), p, q)
    return log_sequence(hits, misses, p, q) + (left - binomial_peak(marked, plain))


cdef inline void fit_marked(vec hits, vec draws, Fitting* fit) noexcept nogil:
    cdef vec population = fit.params[0]
    cdef bint by_mle = fit.request.method == MLE
    cdef Quotient best = divide_product(population, hits, hits if by_mle else vec(0.0), draws)
    cdef vec marked = smaller(best.whole, population)
    fit.params[1] = marked
    mark(fit, (marked == 0.0) | (marked == population), BOUNDARY)
    if by_mle:
        mark_interval(
            fit, 1, select(best.exact & (hits > 0.0) & (hits < draws), marked - 1.0, marked), marked
        )


cdef inline void fit_population(vec hits, vec draws, Fitting* fit) noexcept nogil:
    cdef Quotient best
    cdef vec population, marked = fit.params[1]
    cdef vec fewest = marked + (draws - hits)
    if fit.request.method == MLE:
        best = divide_product(marked, draws, vec(0.0), hits)
        population = select(hits == 0.0, INFINITY, best.whole)
    elif fit.request.method == MOMENTS:
        population = marked * draws / hits
    else:
        population = fewest + (marked - hits) * (draws - hits) / (hits + 1.0)
    fit.params[0] = population
    mark(fit, (population == marked) | (population == INFINITY), BOUNDARY)
    if fit.request.method == MLE:
        best.exact = best.exact & (hits > 0.0) & (population > fewest)
        mark_interval(fit, 0, select(best.exact, population - 1.0, population), population)
    # With nothing marked, the draws say nothing about the population.
    mark(fit, marked == 0.0, NO_MLE)


cdef inline void solve_hypergeometric(const Summary* data, Fitting* fit) noexcept nogil:
    cdef vec total = data.values.mean.value * data.count
    cdef vec draws = nearest(data.count), hits = nearest(total)
    if is_free(&fit.request, 0):
        fit_population(hits, draws, fit)
    elif is_free(&fit.request, 1):
        fit_marked(hits, draws, fit)
    # The formulas in Python need the count itself, which rounding has taken out of the estimate.
    inform(fit, 0, 0, hits)
    inform(fit, 1, 1, hits)
    cdef vec population = fit.params[0], marked = fit.params[1]
    if fit.request.loglik:
        fit.loglik = select(
            population == INFINITY,
            0.0,
            hypergeometric_loglik(population, marked, hits, draws - hits) / draws,
        )
    # Weights can only repeat whole draws.
    cdef mask impossible = magnitude(data.count - draws) + magnitude(total - hits) > 1e-13 * draws
    impossible = impossible | (hits > marked)
    if not is_free(&fit.request, 0):
        impossible = impossible | (draws - hits > population - marked)
    mark(fit, impossible, INVALID)


cdef bint express_hypergeometric(const Panel* panel) noexcept nogil:
    return fit_expressly(panel, hypergeometric_needs, solve_hypergeometric, 2, 0b10)


register(
    "hypergeometric",
    ("mle", "moments", "chapman"),
    hypergeometric_needs,
    solve_hypergeometric,
    express_hypergeometric,
)

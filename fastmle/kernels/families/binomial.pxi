cdef inline unsigned binomial_needs(const Request* request) noexcept nogil:
    return MEAN | FAILURES | (BINOMIAL_PEAK if request.loglik else 0)


cdef inline void solve_binomial(const Summary* data, Fitting* fit) noexcept nogil:
    cdef vec successes = data.values.mean.value
    cdef vec p
    if fit.request.loglik:
        fit.loglik = data.binomial_peak
    if is_free(&fit.request, 1):
        fit.params[1] = successes / (successes + data.failures)
        inform(fit, 1, 1, successes + data.failures)  # the formula in Python needs the trials
        mark(fit, (successes == 0.0) | (data.failures == 0.0), BOUNDARY)
        mark(fit, (successes == 0.0) & (data.failures == 0.0), NO_MLE)
    elif fit.request.loglik:
        p = fit.params[1]
        fit.loglik = fit.loglik - binomial_deviance(successes, data.failures, p, 1.0 - p)


cdef bint express_binomial(const Panel* panel) noexcept nogil:
    return fit_expressly(panel, binomial_needs, solve_binomial, 2, 0b10)


cdef void tabulate_binomial(double trials, double* table) noexcept nogil:
    cdef int row, x
    for row in range(TABULATED // LANES):
        x = row * LANES
        store(table + x, log_choose(vec(trials), lane_numbers() + <double>x))


register(
    "binomial",
    ("mle", "moments"),
    binomial_needs,
    solve_binomial,
    express_binomial,
    tabulate_binomial,
)

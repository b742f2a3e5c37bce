cdef unsigned generalized_pareto_needs(const Request* request) noexcept nogil:
    return 0 if request.method == MLE else SPREAD


cdef void match_generalized_pareto(const Summary* data, Fitting* fit, Tail* tail) noexcept nogil:
    cdef vec ratio, below_one = 1.0 - tail.shape
    cdef vec mean = data.values.mean.value
    if both_free(&fit.request) and fit.request.method == MOMENTS:
        ratio = mean / standard_deviation(&data.values)
        below_one = 0.5 * (1.0 + ratio * ratio)
    elif both_free(&fit.request):
        ratio = mean / find_lmoments(fit.samples, fit.active, True).scale
        below_one = select(ratio < 1.0 + 4.0 * DBL_EPSILON, 0.0, ratio - 1.0)
    elif is_free(&fit.request, 0):
        below_one = tail.scale / mean
    else:
        mark(fit, below_one <= 0.0, NO_MLE)
    if is_free(&fit.request, 0):
        tail.shape = 1.0 - below_one
    if is_free(&fit.request, 1):
        tail.scale = mean * below_one


cdef void solve_generalized_pareto(const Summary* data, Fitting* fit) noexcept nogil:
    cdef Tail tail = Tail(fit.params[0], vec(0.0), fit.params[1])
    if fit.request.free and fit.request.method != MLE and any_of(fit.active):
        match_generalized_pareto(data, fit, &tail)
    fit_tail(&tail, False, data, fit)
    fit.params[0], fit.params[1] = tail.shape, tail.scale


register(
    "generalized_pareto",
    ("mle", "moments", "lmoments"),
    generalized_pareto_needs,
    solve_generalized_pareto,
)

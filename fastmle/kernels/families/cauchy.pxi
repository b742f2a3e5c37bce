cdef void solve_cauchy(const Summary* data, Fitting* fit) noexcept nogil:
    """As Student's t with one degree of freedom, which reads no moments from the summary."""
    cdef int j, k
    cdef Fitting student = fit[0]
    student.request.free <<= 1
    student.params[DF] = vec(1.0)
    student.params[LOC], student.params[SCALE] = fit.params[0], fit.params[1]
    solve_student(data, &student)
    fit.status, fit.loglik = student.status, student.loglik
    for k in range(2):
        fit.params[k] = student.params[LOC + k]
        fit.lowest[k], fit.highest[k] = student.lowest[LOC + k], student.highest[LOC + k]
        for j in range(k + 1):
            inform(fit, k, j, student.information[entry_of(LOC + k, LOC + j)])


register("cauchy", ("mle",), no_needs, solve_cauchy)

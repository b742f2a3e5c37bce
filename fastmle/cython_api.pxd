# The maximum likelihood estimate of one sample, for loops that do not hold the GIL.
#
# Each function reads n packed values, and as many weights unless `weights` is NULL. It writes the
# family's parameters to `params` in their usual order, NaN if there are none, and returns a status.
# Only two of them read `params`: the binomial takes its trials from params[0], and the
# hypergeometric estimates whichever of its two is NaN.

cdef enum Status:
    OK
    NOT_UNIQUE
    BOUNDARY
    NO_MLE
    NOT_CONVERGED
    INVALID
    EMPTY

ctypedef const double* Values

cdef int bernoulli_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil
cdef int binomial_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil
cdef int geometric_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil
cdef int negative_binomial_mle(
    Values x, Values weights, Py_ssize_t n, double* params
) noexcept nogil
cdef int poisson_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil
cdef int hypergeometric_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil
cdef int normal_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil
cdef int lognormal_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil
cdef int exponential_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil
cdef int gamma_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil
cdef int beta_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil
cdef int pareto_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil
cdef int uniform_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil
cdef int weibull_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil
cdef int gumbel_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil
cdef int logistic_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil
cdef int log_logistic_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil
cdef int laplace_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil
cdef int cauchy_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil
cdef int student_t_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil
cdef int gev_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil
cdef int generalized_pareto_mle(
    Values x, Values weights, Py_ssize_t n, double* params
) noexcept nogil
cdef int inverse_gaussian_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil
cdef int rayleigh_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil
cdef int von_mises_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil

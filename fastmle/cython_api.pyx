"""Functions to `cimport`. They forward to the kernels of the instruction set in use."""

from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.math cimport isnan

from fastmle import families
from fastmle.kernels import engine

ctypedef int (*FitSample)(void* plan, Values, Values, Py_ssize_t, double*) noexcept nogil

cdef FitSample fit_sample = <FitSample>PyCapsule_GetPointer(engine.FIT_SAMPLE, "fastmle.fit_sample")
cdef list plans = []


cdef void* plan_of(str family, tuple known=()) except NULL:
    plan = families[family].plan("mle", False, *known)
    plans.append(plan)
    return <void*>plan


cdef void* BERNOULLI = plan_of("bernoulli")
cdef void* BINOMIAL = plan_of("binomial", ("trials",))
cdef void* GEOMETRIC = plan_of("geometric")
cdef void* NEGATIVE_BINOMIAL = plan_of("negative_binomial")
cdef void* POISSON = plan_of("poisson")
cdef void* POPULATION = plan_of("hypergeometric", ("marked",))
cdef void* MARKED = plan_of("hypergeometric", ("population",))
cdef void* NEITHER = plan_of("hypergeometric", ("population", "marked"))
cdef void* NORMAL = plan_of("normal")
cdef void* LOGNORMAL = plan_of("lognormal")
cdef void* EXPONENTIAL = plan_of("exponential")
cdef void* GAMMA = plan_of("gamma")
cdef void* BETA = plan_of("beta")
cdef void* PARETO = plan_of("pareto")
cdef void* UNIFORM = plan_of("uniform")
cdef void* WEIBULL = plan_of("weibull")
cdef void* GUMBEL = plan_of("gumbel")
cdef void* LOGISTIC = plan_of("logistic")
cdef void* LOG_LOGISTIC = plan_of("log_logistic")
cdef void* LAPLACE = plan_of("laplace")
cdef void* CAUCHY = plan_of("cauchy")
cdef void* STUDENT_T = plan_of("student_t")
cdef void* GEV = plan_of("gev")
cdef void* GENERALIZED_PARETO = plan_of("generalized_pareto")
cdef void* INVERSE_GAUSSIAN = plan_of("inverse_gaussian")
cdef void* RAYLEIGH = plan_of("rayleigh")
cdef void* VON_MISES = plan_of("von_mises")


cdef int bernoulli_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil:
    return fit_sample(BERNOULLI, x, weights, n, params)


cdef int binomial_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil:
    return fit_sample(BINOMIAL, x, weights, n, params)


cdef int geometric_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil:
    return fit_sample(GEOMETRIC, x, weights, n, params)


cdef int negative_binomial_mle(
    Values x, Values weights, Py_ssize_t n, double* params
) noexcept nogil:
    return fit_sample(NEGATIVE_BINOMIAL, x, weights, n, params)


cdef int poisson_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil:
    return fit_sample(POISSON, x, weights, n, params)


cdef int hypergeometric_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil:
    cdef void* plan = POPULATION if isnan(params[0]) else MARKED if isnan(params[1]) else NEITHER
    return fit_sample(plan, x, weights, n, params)


cdef int normal_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil:
    return fit_sample(NORMAL, x, weights, n, params)


cdef int lognormal_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil:
    return fit_sample(LOGNORMAL, x, weights, n, params)


cdef int exponential_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil:
    return fit_sample(EXPONENTIAL, x, weights, n, params)


cdef int gamma_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil:
    return fit_sample(GAMMA, x, weights, n, params)


cdef int beta_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil:
    return fit_sample(BETA, x, weights, n, params)


cdef int pareto_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil:
    return fit_sample(PARETO, x, weights, n, params)


cdef int uniform_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil:
    return fit_sample(UNIFORM, x, weights, n, params)


cdef int weibull_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil:
    return fit_sample(WEIBULL, x, weights, n, params)


cdef int gumbel_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil:
    return fit_sample(GUMBEL, x, weights, n, params)


cdef int logistic_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil:
    return fit_sample(LOGISTIC, x, weights, n, params)


cdef int log_logistic_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil:
    return fit_sample(LOG_LOGISTIC, x, weights, n, params)


cdef int laplace_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil:
    return fit_sample(LAPLACE, x, weights, n, params)


cdef int cauchy_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil:
    return fit_sample(CAUCHY, x, weights, n, params)


cdef int student_t_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil:
    return fit_sample(STUDENT_T, x, weights, n, params)


cdef int gev_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil:
    return fit_sample(GEV, x, weights, n, params)


cdef int generalized_pareto_mle(
    Values x, Values weights, Py_ssize_t n, double* params
) noexcept nogil:
    return fit_sample(GENERALIZED_PARETO, x, weights, n, params)


cdef int inverse_gaussian_mle(
    Values x, Values weights, Py_ssize_t n, double* params
) noexcept nogil:
    return fit_sample(INVERSE_GAUSSIAN, x, weights, n, params)


cdef int rayleigh_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil:
    return fit_sample(RAYLEIGH, x, weights, n, params)


cdef int von_mises_mle(Values x, Values weights, Py_ssize_t n, double* params) noexcept nogil:
    return fit_sample(VON_MISES, x, weights, n, params)

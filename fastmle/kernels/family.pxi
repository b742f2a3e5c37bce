# What a family gives the driver: what it needs of a summary, and how it solves one.

cdef enum:
    MAX_PARAMETERS = 3
    MAX_ENTRIES = 6  # of the lower triangle of a matrix over the parameters

cdef enum:
    # The values of fastmle.Status.
    OK
    NOT_UNIQUE
    BOUNDARY
    NO_MLE
    NOT_CONVERGED
    INVALID
    EMPTY
    STATUS_COUNT

cdef enum:
    # A method is its place in the family's list, which starts with these two.
    MLE
    MOMENTS
    THIRD_METHOD


cdef struct Request:
    int method
    unsigned free  # a bit for each parameter to estimate
    bint loglik


cdef struct Fitting:
    # The fit of one group of samples. A solver finds known parameters in place and status OK.
    Request request
    const Samples* samples  # NULL when only a summary is left
    mask active  # the other lanes hold anything
    vec[MAX_PARAMETERS] params
    vec status
    vec loglik  # per unit of weight; set if requested, and wherever it is unbounded
    vec unreached  # may be set where NO_MLE: the supremum of `loglik`, which others have to beat
    vec limit  # with the log-likelihood: what a family at the boundary needs beyond `params`
    vec[MAX_PARAMETERS] lowest  # the ends of the set of maximizers, where NOT_UNIQUE
    vec[MAX_PARAMETERS] highest
    vec[MAX_ENTRIES] information  # see `inform`
    vec rival  # set by the driver: the `loglik` of the runner-up of the finite sets


ctypedef unsigned (*Needs)(const Request* request) noexcept nogil
ctypedef void (*Solver)(const Summary* data, Fitting* fit) noexcept nogil
ctypedef bint (*Express)(const Panel* panel) noexcept nogil
# Fills a table with what each count below TABULATED adds to the log-likelihood, given the first
# parameter. The survey then sums that in SUM_FACTORIALS.
ctypedef void (*Tabulate)(double first, double* table) noexcept nogil


cdef class Kernel:
    """One family's compiled mathematics."""

    cdef readonly tuple methods
    cdef Needs needs
    cdef Solver solve
    cdef Express express
    cdef Tabulate tabulate
    cdef bint estimates


KERNELS = {}


cdef void register(
    str name, tuple methods, Needs needs, Solver solve, Express express=NULL, Tabulate tabulate=NULL
):
    """Add a family, or with no methods a plain statistic, which may be infinite.

    A closed form can give `express`, a function that only calls `fit_expressly`.
    """
    cdef Kernel kernel = Kernel()
    kernel.methods = methods
    kernel.needs = needs
    kernel.solve = solve
    kernel.express = express
    kernel.tabulate = tabulate
    kernel.estimates = len(methods) > 0
    KERNELS[name] = kernel


cdef inline bint is_free(const Request* request, int parameter) noexcept nogil:
    return request.free >> parameter & 1


cdef inline bint both_free(const Request* request) noexcept nogil:
    return request.free == 3


cdef inline int entry_of(int i, int j) noexcept nogil:
    return i * (i + 1) // 2 + j if j <= i else j * (j + 1) // 2 + i


cdef inline bint is_informing(const Request* request) noexcept nogil:
    return request.loglik and request.method == MLE and request.free


cdef inline void inform(Fitting* fit, int i, int j, vec value) noexcept nogil:
    """Keep an entry of the observed information, for a family that has no formula for it.

    It is per unit of weight, and in the units of the family's `Derivatives`. Only the entries of
    two free parameters are read, and only along with the log-likelihood.
    """
    fit.information[entry_of(i, j)] = value


cdef inline void mark(Fitting* fit, mask where, int status) noexcept nogil:
    """Set a status; a later mark overrides an earlier one."""
    fit.status = select(where, <double>status, fit.status)


cdef inline void mark_unbounded(Fitting* fit, mask where) noexcept nogil:
    mark(fit, where, BOUNDARY)
    fit.loglik = select(where, INFINITY, fit.loglik)


cdef inline void mark_interval(
    Fitting* fit, int parameter, vec lowest, vec highest
) noexcept nogil:
    """Report that all of an interval maximizes, once every parameter is set."""
    cdef int k
    for k in range(MAX_PARAMETERS):
        fit.lowest[k] = fit.highest[k] = fit.params[k]
    fit.lowest[parameter] = lowest
    fit.highest[parameter] = highest
    mark(fit, lowest < highest, NOT_UNIQUE)


cdef inline vec solve_for(
    Fitting* fit, Equation equation, void* context, vec start, mask where, double last_step=1e-7
) noexcept nogil:
    """Find a root in the active lanes of `where`, and mark those that fail."""
    cdef vec root = find_root(equation, context, start, fit.active & where, last_step)
    mark(fit, where & is_nan(root), NOT_CONVERGED)
    return root


cdef vec invert(Fitting* fit, Falling function, vec target, vec start, mask where) noexcept nogil:
    """As `solve_for`, for the argument at which a falling function takes a positive target."""
    cdef Level level = Level(function, target)
    return solve_for(fit, level_equation, &level, start, where)


cdef void climb(Fitting* fit, const Problem* problem, mask where, Peak* peak) noexcept nogil:
    """Maximize in the active lanes of `where`, and mark those that neither end nor escape."""
    maximize(problem, fit.active & where, peak)
    mark(fit, where & ~peak.found & ~peak.escaped, NOT_CONVERGED)

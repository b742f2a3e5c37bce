# The calls for little data, where any work in Python would cost more than the fit.

from cpython.object cimport PyTypeObject
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_SET_ITEM

cdef extern from "numpy/arrayscalars.h":
    """
    static PyObject *float64_scalar(double value) {
        PyObject *scalar = PyArrayScalar_New(Double);
        if (scalar) PyArrayScalar_ASSIGN(scalar, Double, value);
        return scalar;
    }
    """
    object float64_scalar(double value)

cdef extern from "Python.h":
    object PyType_GenericAlloc(PyTypeObject* kind, Py_ssize_t items)

cdef enum:
    # In values. More work than this is worth releasing the GIL for.
    HELD_WORK = 32768
    # And this much of a closed form is too little for threads.
    QUICK_WORK = 4 * HELD_WORK

cpdef enum:
    # What one sample costs beyond its values, counted in values.
    SAMPLE_COST = 16

cdef tuple REAL_SCALARS = (float, int, np.integer)


cdef inline bint contains(const Support* domain, double value) noexcept nogil:
    return domain.low <= value <= domain.high and not (
        domain.whole and value != nearest(vec(value)).get(0)
    )


cdef inline bint give_known(
    const Recipe* recipe, const double* given, Source* source, Fitting* fit
) noexcept nogil:
    """Put the known parameters of one sample in place; say whether they are possible."""
    cdef int k
    for k in range(recipe.parameters):
        if is_free(&recipe.request, k):
            continue
        if not contains(&recipe.domains[k], given[k]):
            return False
        fit.params[k] = vec(given[k])
        if k == recipe.per_value:
            source.trials.sample_strides[0] = source.trials.value_strides[0] = 0
            describe(&source.trials, source, &given[k], b"f", 8, False)
    return True


cdef bint is_quick_size(const Source* source) noexcept:
    """Whether `fit` can take this on the quick route, whose bits the general one must give too."""
    return source.count == 1 and source.length <= QUICK_WORK


cdef inline bint is_real_array(x) noexcept:
    return cnp.PyArray_CheckExact(x) and cnp.PyArray_ISNUMBER(x) and not cnp.PyArray_ISCOMPLEX(x)


cdef object unlisted(x):
    """A short list of plain numbers as an array; anything else as it is."""
    if type(x) is not list or len(<list>x) > HELD_WORK:
        return x
    for value in <list>x:
        if not isinstance(value, REAL_SCALARS):
            return x
    return np.array(x)


cdef inline void describe_small(Operand* operand, Source* source, cnp.ndarray x, int axis) noexcept:
    # As in `Samples`, an axis of size 1 has no stride: the same walk gives the same bits.
    operand.sample_strides[0] = x.strides[1 - axis] if source.samples.sizes[0] > 1 else 0
    operand.value_strides[0] = x.strides[axis] if source.values.sizes[0] > 1 else 0
    describe_array(operand, source, x)


cdef bint start_small(Source* source, x, axis, weights, Py_ssize_t most, bint many) except -1:
    """Describe one sample, or if `many` a matrix of them, unless that is over `most` work."""
    if not is_real_array(x):
        return False
    cdef cnp.ndarray array = x
    cdef int along = 0
    if array.ndim == 2 and many:
        if not isinstance(axis, int) or not -2 <= axis < 2 or array.shape[1] == 1:
            return False
        along = <int>axis & 1
    elif array.ndim != 1 or not (axis is None or isinstance(axis, int) and -1 <= axis <= 0):
        return False
    cdef Py_ssize_t length = array.shape[along]
    cdef Py_ssize_t count = array.shape[1 - along] if array.ndim == 2 else 1
    if not 0 < length <= most or not 0 < count <= most or count * (length + SAMPLE_COST) > most:
        return False
    start_matrix(source, count, length, 0, 0)
    describe_small(&source.data, source, array, along)
    if weights is not None:
        if not is_real_array(weights) or not cnp.PyArray_SAMESHAPE(array, weights):
            return False
        describe_small(&source.weights, source, weights, along)
    return True


cdef object estimate_matrix(Plan plan, const Source* source, double* given):
    cdef int k
    cdef Report report
    cdef cnp.npy_intp count = source.count
    cdef Job job = Job.__new__(Job)
    job.plan, job.fits = plan, True
    columns = []
    for k in range(plan.recipe.parameters):
        if is_free(&plan.recipe.request, k):
            columns.append(cnp.PyArray_EMPTY(1, &count, cnp.NPY_FLOAT64, 0))
            job.outputs.params[k].data = <double*>cnp.PyArray_DATA(columns[k])
        else:
            columns.append(np.broadcast_to(given[k], count))
            job.outputs.params[k] = Column(&given[k], True)
    memset(&report, 0, sizeof(report))
    with nogil:
        job.from_source(source, 0, count, &report)
    for k in range(STATUS_COUNT):
        if report.troubled[k]:
            return None
    return tuple.__new__(plan.result_type, columns)


cdef object fit_quickly(Plan plan, x, dict known, axis, bint omit_nan, weights):
    cdef int k
    cdef Source source
    cdef Fitting fit
    cdef vec n
    cdef double[MAX_PARAMETERS] given
    x, weights = unlisted(x), unlisted(weights)
    cdef bint closed = plan.recipe.express != NULL
    cdef Py_ssize_t most = QUICK_WORK if closed else HELD_WORK
    if not start_small(&source, x, axis, weights, most, closed and not plan.recipe.request.loglik):
        return None
    source.omit_nan = omit_nan and (
        source.data.kind == b"f" or weights is not None and source.weights.kind == b"f"
    )
    for k in range(plan.recipe.parameters):
        if is_free(&plan.recipe.request, k):
            continue
        value = known[plan.names[k]]
        if not isinstance(value, REAL_SCALARS):
            return None
        given[k] = value
    if not give_known(&plan.recipe, given, &source, &fit):
        return None
    arrange(&source)
    if cnp.PyArray_NDIM(x) == 2:
        return estimate_matrix(plan, &source, given)
    if source.length > HELD_WORK:
        with nogil:
            fit_group(&source, &plan.recipe, &fit, &n)
    else:
        fit_group(&source, &plan.recipe, &fit, &n)
    cdef int status = <int>fit.status.get(0)
    if lane_bits(is_troubled(&fit, &plan.recipe)) & 1 or status == INVALID:
        return None

    params = PyType_GenericAlloc(<PyTypeObject*>plan.result_type, plan.recipe.parameters)
    for k in range(plan.recipe.parameters):
        value = float64_scalar(fit.params[k].get(0))
        Py_INCREF(value)
        PyTuple_SET_ITEM(params, k, value)
    if not plan.recipe.request.loglik:
        return params
    if status == NOT_UNIQUE:
        return None
    information = {}
    for key in plan.entries:
        information[key] = float64_scalar(fit.information[entry_of(key[0], key[1])].get(0))
    return (
        params,
        float64_scalar(n.get(0)),
        float64_scalar(fit.loglik.get(0)),
        status,
        float64_scalar(fit.limit.get(0)),
        information,
    )

# The call for one short sample, where any work in Python would cost more than the fit.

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
    # Longer samples are worth releasing the GIL for.
    QUICK_LENGTH = 32768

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


cdef inline bint start_short_sample(Source* source, object x) noexcept:
    """Start a source, if x is one short sample in a plain array."""
    if not cnp.PyArray_CheckExact(x) or cnp.PyArray_NDIM(x) != 1 or cnp.PyArray_ISCOMPLEX(x):
        return False
    if not cnp.PyArray_ISNUMBER(x) or not 0 < cnp.PyArray_DIM(x, 0) <= QUICK_LENGTH:
        return False
    start_matrix(source, 1, cnp.PyArray_DIM(x, 0), 0, cnp.PyArray_STRIDE(x, 0))
    describe_array(&source.data, source, x)
    return True


cdef object fit_quickly(Plan plan, object x, dict known):
    cdef int k
    cdef Source source
    cdef Fitting fit
    cdef vec n
    cdef double[MAX_PARAMETERS] given
    if not start_short_sample(&source, x):
        return None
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

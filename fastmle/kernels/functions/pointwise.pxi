# Functions of vectors as NumPy ufuncs, for the distribution functions in Python.

cnp.import_ufunc()

cdef extern from "<cfenv>" nogil:
    int FE_ALL_EXCEPT
    int feclearexcept(int)

cdef enum:
    MAX_OPERANDS = 4
    MAX_POINTWISE = 64

ctypedef vec (*Pointwise)(const vec* operands) noexcept nogil


cdef struct Ufunc:
    # NumPy keeps pointers to all of these.
    Pointwise function
    int operands
    void* context
    cnp.PyUFuncGenericFunction loop
    char[MAX_OPERANDS + 1] types


cdef Ufunc[MAX_POINTWISE] UFUNCS
POINTWISE = {}


cdef inline vec read_strided(const char* start, Py_ssize_t step, int lanes) noexcept nogil:
    cdef int lane
    cdef double[8] padded
    if step == 0:
        return vec((<const double*>start)[0])
    if step == sizeof(double) and lanes == LANES:
        return load(<const double*>start)
    for lane in range(<int>LANES):
        padded[lane] = (<const double*>(start + min(lane, lanes - 1) * step))[0]
    return load(&padded[0])


cdef void run_pointwise(
    char** arrays, const cnp.npy_intp* size, const cnp.npy_intp* steps, void* context
) noexcept nogil:
    cdef const Ufunc* ufunc = <const Ufunc*>context
    cdef vec[MAX_OPERANDS] operands
    cdef vec result
    cdef int k, lanes, out = ufunc.operands
    cdef Py_ssize_t first = 0
    while first < size[0]:
        lanes = <int>min(size[0] - first, <Py_ssize_t>LANES)
        for k in range(ufunc.operands):
            operands[k] = read_strided(arrays[k] + first * steps[k], steps[k], lanes)
        result = ufunc.function(operands)
        if steps[out] == sizeof(double) and lanes == LANES:
            store(arrays[out] + first * steps[out], result)
        else:
            for k in range(lanes):
                (<double*>(arrays[out] + (first + k) * steps[out]))[0] = result.get(k)
        first += LANES
    # Lanes compute both sides of every choice, so the flags that NumPy warns of mean nothing.
    feclearexcept(FE_ALL_EXCEPT)


cdef void register_pointwise(str name, Pointwise function, int operands):
    assert len(POINTWISE) < MAX_POINTWISE and operands <= MAX_OPERANDS
    cdef Ufunc* own = &UFUNCS[len(POINTWISE)]
    own.function, own.operands, own.context = function, operands, own
    own.loop = <cnp.PyUFuncGenericFunction>run_pointwise
    memset(own.types, cnp.NPY_DOUBLE, sizeof(own.types))
    POINTWISE[name] = cnp.PyUFunc_FromFuncAndData(
        &own.loop, &own.context, own.types, 1, operands, 1, cnp.PyUFunc_None, "pointwise", NULL, 0
    )

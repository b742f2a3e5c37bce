# How other compiled modules run a job, or fit one sample, without the GIL.

from cpython.pycapsule cimport PyCapsule_New


cdef void run_job(void* job, Py_ssize_t count) noexcept nogil:
    cdef Report unread
    memset(&unread, 0, sizeof(unread))
    (<Job>job).from_data(0, count, &unread)


cdef int fit_sample(
    void* plan, const double* x, const double* weights, Py_ssize_t n, double* params
) noexcept nogil:
    """Fit packed float64 values, with any known parameters in `params`; return the status."""
    cdef int k
    cdef Source source
    cdef Fitting fit
    cdef vec count
    cdef const Recipe* recipe = &(<Plan>plan).recipe
    start_matrix(&source, 1, n, 0, sizeof(double))
    describe(&source.data, &source, x, b"f", 8, False)
    if weights != NULL:
        source.weights.sample_strides[0], source.weights.value_strides[0] = 0, sizeof(double)
        describe(&source.weights, &source, weights, b"f", 8, False)
    cdef int status = EMPTY if give_known(recipe, params, &source, &fit) and n >= 0 else INVALID
    cdef bint runs = status == EMPTY and n > 0
    if runs:
        arrange(&source)
        fit_group(&source, recipe, &fit, &count)
        status = <int>fit.status.get(0)
    for k in range(recipe.parameters):
        if is_free(&recipe.request, k):
            params[k] = fit.params[k].get(0) if runs else NAN
    return status


RUN_JOB = PyCapsule_New(<void*>run_job, "fastmle.run_job", NULL)
FIT_SAMPLE = PyCapsule_New(<void*>fit_sample, "fastmle.fit_sample", NULL)


def trust_whole_numbers(Job job):
    """Spare a job the search for fractions, when a sampler of counts fills its data."""
    job.plan = job.plan.variant()
    job.plan.recipe.support.whole = False

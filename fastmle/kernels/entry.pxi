# How another kernel module runs a job without the GIL, once it has refilled the job's data.

from cpython.pycapsule cimport PyCapsule_New


cdef void run_job(void* job, Py_ssize_t count) noexcept nogil:
    cdef Report unread
    memset(&unread, 0, sizeof(unread))
    (<Job>job).from_data(0, count, &unread)


RUN_JOB = PyCapsule_New(<void*>run_job, "fastmle.run_job", NULL)


def trust_whole_numbers(Job job):
    """Spare a job the search for fractions, when a sampler of counts fills its data."""
    cdef Plan plan = Plan.__new__(Plan)
    plan.recipe, plan.choices = job.plan.recipe, job.plan.choices
    plan.recipe.support.whole = False
    job.plan = plan

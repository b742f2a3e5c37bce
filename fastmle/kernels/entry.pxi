# How another kernel module runs a job without the GIL, once it has refilled the job's data.

from cpython.pycapsule cimport PyCapsule_New


cdef void run_job(void* job, Py_ssize_t count) noexcept nogil:
    cdef Report unread
    memset(&unread, 0, sizeof(unread))
    (<Job>job).from_data(0, count, &unread)


RUN_JOB = PyCapsule_New(<void*>run_job, "fastmle.run_job", NULL)

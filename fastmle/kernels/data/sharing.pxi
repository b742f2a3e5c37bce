# Threads and memory for the work on one group of long samples. A failure of either stops the
# `Watch`, which raises it.

from libc.stdlib cimport free
from posix.stdlib cimport posix_memalign
from posix.unistd cimport usleep

ctypedef void (*Work)(void* context, Py_ssize_t item) noexcept nogil


cdef class SharedWork:
    """Numbered items of work, as a task for threads."""

    cdef Work work  # NULL once the caller's stack, where the context lives, may be gone
    cdef void* context
    cdef int running

    def __call__(self, Py_ssize_t start, Py_ssize_t stop):
        cdef Py_ssize_t item
        cdef Work work = self.work
        if work == NULL:
            return
        self.running += 1
        with nogil:
            for item in range(start, stop):
                work(self.context, item)
        self.running -= 1


cdef bint work_on_threads(
    const Source* source, Work work, void* context, Py_ssize_t items
) noexcept with gil:
    cdef Data data = <Data>source.threads
    cdef SharedWork task = SharedWork()
    task.work, task.context = work, context
    try:
        raise_if_stopped()
        data.spread(task, items)
    except BaseException as error:
        fail(error)
    task.work = NULL
    while task.running:
        with nogil:
            usleep(100)
    return stopped_watch() == NULL


cdef bint share_work(
    const Source* source, Work work, void* context, Py_ssize_t items
) noexcept nogil:
    """Do every item, on the source's threads if it has any. Return False if interrupted."""
    cdef Py_ssize_t item
    if source.threads != NULL:
        return work_on_threads(source, work, context, items)
    for item in range(items):
        work(context, item)
    return True


cdef void* allocate(size_t size) noexcept nogil:
    """Memory that can hold vectors, to `free` later; or NULL."""
    cdef void* memory
    if posix_memalign(&memory, 64, size) == 0:
        return memory
    if lookout.watch != NULL:
        with gil:
            fail(MemoryError(f"cannot allocate {size} bytes"))
    return NULL

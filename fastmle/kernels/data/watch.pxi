# Stopping a call early, on all its threads: for Ctrl-C, or because one of them has failed.

from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF, Py_XDECREF
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec

cdef extern from *:
    """
    static thread_local struct Lookout { PyObject *watch; Py_ssize_t credit; double due; } lookout;
    """
    struct Lookout:
        PyObject* watch  # that this thread is running under, or NULL
        Py_ssize_t credit  # values until the next look at the clock
        double due  # when to let Python handle its signals
    Lookout lookout
    const double SECONDS_BETWEEN_SIGNALS "0.05"

cdef enum:
    VALUES_BETWEEN_CLOCKS = 32768


cdef class Watch:
    """What the threads of one task share. It is stopped with the watch that it was made under."""

    cdef Watch outer
    cdef object error
    cdef bint stopped

    def __cinit__(self):
        if lookout.watch != NULL:
            self.outer = <Watch>lookout.watch

    def stop(self, error):
        """Have every run end soon, by raising the first error that was given."""
        if not self.stopped:
            self.error, self.stopped = error, True

    def run(self, task, start, stop):
        """Call `task(start, stop)`; raise if it was stopped, and so has written nonsense."""
        cdef PyObject* previous = lookout.watch
        Py_INCREF(self)
        lookout.watch = <PyObject*>self
        try:
            raise_if_stopped()
            task(start, stop)
            raise_if_stopped()
        except BaseException as error:
            self.stop(error)
        finally:
            Py_XDECREF(lookout.watch)
            lookout.watch = previous
        if self.stopped:
            raise self.error


cdef inline PyObject* stopped_watch() noexcept nogil:
    cdef PyObject* watch = lookout.watch
    while watch != NULL and watch != <PyObject*>None:
        if (<Watch>watch).stopped:
            return watch
        watch = <PyObject*>(<Watch>watch).outer
    return NULL


cpdef raise_if_stopped():
    """For long work in Python, which on any thread but the main one hears of no signal."""
    cdef PyObject* watch = stopped_watch()
    if watch != NULL:
        raise (<Watch>watch).error


cdef void fail(error) noexcept:
    if lookout.watch != NULL:
        (<Watch>lookout.watch).stop(error)


cdef void handle_signals() noexcept with gil:
    try:
        PyErr_CheckSignals()
    except BaseException as error:
        fail(error)


cdef bint should_stop(Py_ssize_t values) noexcept nogil:
    """Say whether to give up, before work on about this many values."""
    cdef timespec now
    if lookout.watch == NULL:
        return False
    lookout.credit -= values
    if lookout.credit < 0:
        lookout.credit = VALUES_BETWEEN_CLOCKS
        clock_gettime(CLOCK_MONOTONIC, &now)
        if now.tv_sec + 1e-9 * now.tv_nsec > lookout.due:
            lookout.due = now.tv_sec + 1e-9 * now.tv_nsec + SECONDS_BETWEEN_SIGNALS
            handle_signals()
    return stopped_watch() != NULL

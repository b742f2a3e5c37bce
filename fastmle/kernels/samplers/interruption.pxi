# Ctrl-C within one very long sample. Between samples, Python and the engine see to it.

cdef enum:
    VALUES_BETWEEN_SIGNALS = 1 << 22


cdef int heed_signals() except -1 with gil:
    PyErr_CheckSignals()
    engine.raise_if_stopped()
    return 0


cdef inline int heed_after(Py_ssize_t values) except -1 nogil:
    """Raise now and then if the call was interrupted, in a loop that steps by a power of two."""
    return heed_signals() if values and values % VALUES_BETWEEN_SIGNALS == 0 else 0

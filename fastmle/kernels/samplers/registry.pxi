ctypedef Recurrence (*Masses)(Given given) noexcept nogil


cdef class Method:
    """How one family is drawn."""

    cdef Draw draw
    cdef Masses masses  # for counts that can be tabulated


cdef dict METHODS = {}


cdef void register(str family, Draw draw, Masses masses=NULL):
    cdef Method method = Method()
    method.draw = draw
    method.masses = masses
    METHODS[family] = method

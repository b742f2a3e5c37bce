cdef inline void take_place(const Work* work, Py_ssize_t i, words bits) noexcept nogil:
    cdef vec place = floor((one_to_two(bits) - 1.0) * at(work.first, 0))
    work.out[i] = from_words(to_words(place + TWO_TO_52) & words(FRACTION_BITS))


cdef inline void fetch_value(const Work* work, Py_ssize_t i) noexcept nogil:
    fetch(<const double*>work.own, work.out + i)


cdef class Resampler(Sampler):
    """Draws with replacement from the values that it was last told to `take`."""

    cdef const double* values
    cdef double size

    def __init__(self):
        pass

    cdef void take(self, const double* values, Py_ssize_t count) noexcept nogil:
        self.values, self.size = values, count

    cdef void draw_chunk(self, Source* source, Given _given, vec* out, int count) noexcept nogil:
        cdef vec size = vec(self.size)
        cdef Work work = work_on(out, NULL, <void*>self.values, NULL)
        work.first = parameter_of(&size, 0)
        generate(source, work, take_place, fetch_value, NULL, count)

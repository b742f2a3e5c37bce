cdef class Resampler(Sampler):
    """Draws with replacement from some values."""

    cdef const double[::1] values

    def __init__(self, const double[::1] values, key):
        self.values, self.key = values, key

    cdef void draw_chunk(self, Source* source, Given _given, vec* out, int count) noexcept nogil:
        cdef const double* values = &self.values[0]
        cdef double size = self.values.shape[0]
        cdef vec place
        cdef int i
        random_bits(source, out, count)
        for i in range(count):
            place = floor((one_to_two(to_words(out[i])) - 1.0) * size)
            out[i] = lookup(values, to_words(place + TWO_TO_52) & words(FRACTION_BITS))

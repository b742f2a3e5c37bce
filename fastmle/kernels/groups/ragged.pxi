# Samples of different lengths. They lie end to end in order of length, so each run of equally
# long ones is a plain matrix, with no padding, that the loader walks like any other.


cdef struct Stretch:
    # A run of equally long groups.
    Py_ssize_t first  # group
    Py_ssize_t count
    Py_ssize_t length
    Py_ssize_t start  # value


cdef class RaggedData(Data):
    """Data whose one axis of values is shared out among the groups on its first axis of samples.

    `stretches` is a C-ordered intp matrix with the members of a `Stretch` in each row.
    """

    cdef const Stretch* stretches
    cdef Py_ssize_t stretch_count
    cdef Py_ssize_t batch  # samples in each group

    def __init__(self, Data whole, cnp.ndarray stretches):
        self.source, self.arrays = whole.source, (whole, stretches)
        self.stretches = <const Stretch*>cnp.PyArray_DATA(stretches)
        self.stretch_count = len(stretches)
        self.batch = whole.source.count // max(whole.source.samples.sizes[0], 1)

    def panel_at(self, Py_ssize_t sample):
        cdef Source room
        return self.source_at(sample, &room).panel

    cdef const Source* source_at(self, Py_ssize_t sample, Source* room) noexcept nogil:
        cdef Py_ssize_t middle, low = 0, high = self.stretch_count
        while high - low > 1:
            middle = (low + high) // 2
            if self.stretches[middle].first * self.batch <= sample:
                low = middle
            else:
                high = middle
        room[0] = self.source
        narrow_to(room, &self.stretches[low])
        room.count += self.stretches[low].first * self.batch
        return room


cdef void narrow_to(Source* source, const Stretch* stretch) noexcept nogil:
    """Describe one stretch, with its samples numbered as they are among all."""
    cdef Py_ssize_t stride
    cdef Operand* operand = &source.data
    while operand < &source.masks[0] + <int>MAX_MASKS:
        if operand.data != NULL:
            stride = operand.value_strides[0]
            operand.sample_strides[0] += stretch.length * stride
            operand.data += (stretch.start - stretch.first * stretch.length) * stride
        operand += 1
    source.samples.sizes[0] = stretch.count
    source.values.sizes[0] = stretch.length
    arrange(source)

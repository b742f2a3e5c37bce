# Samples that each lie in an array of their own, as the columns of a table do.


cdef struct ColumnPlace:
    const void* data
    Py_ssize_t stride
    char kind
    int itemsize
    bint swapped


cdef class SeparateData(Data):
    """Data that has one real, flat array for each sample. All else is as in `outline`.

    The outline has one axis of samples and one of values, and repeats one sample.
    """

    cdef const ColumnPlace* places

    def __init__(self, Data outline, tuple samples):
        cdef cnp.ndarray sample, memory = np.empty(len(samples) * sizeof(ColumnPlace), np.uint8)
        cdef ColumnPlace* place = <ColumnPlace*>cnp.PyArray_DATA(memory)
        self.source, self.places, self.arrays = outline.source, place, (outline, samples, memory)
        for sample in samples:
            place.data, place.stride = cnp.PyArray_DATA(sample), cnp.PyArray_STRIDE(sample, 0)
            place.kind, place.itemsize = sample.descr.kind, cnp.PyArray_ITEMSIZE(sample)
            place.swapped = cnp.PyArray_ISBYTESWAPPED(sample)
            place += 1

    @property
    def panel(self):
        return 1

    cdef const Source* source_at(self, Py_ssize_t sample, Source* room) noexcept nogil:
        cdef const ColumnPlace* place = &self.places[sample]
        room[0] = self.source
        room.data.value_strides[0] = place.stride
        describe(&room.data, room, place.data, place.kind, place.itemsize, place.swapped)
        room.count = sample + 1
        return room

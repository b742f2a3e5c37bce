# A stable counting sort by integer codes. Threads take parts of the positions, and the result is
# the same however those are cut.

cdef enum:
    SORTED_AT_ONCE = 512

ctypedef fused Unsigned:
    uint8_t
    uint16_t
    uint32_t
    uint64_t


cdef struct Move:
    # Values on their way from neighbouring positions to their places, for one sample or several.
    const char* source
    char* target
    Py_ssize_t source_step
    Py_ssize_t target_step
    const Py_ssize_t* places
    Py_ssize_t count


cdef void find_slots_as(
    const Unsigned* codes, Py_ssize_t count, uint64_t low, uint64_t span, Py_ssize_t* slots
) noexcept nogil:
    # The difference wraps around, which serves signed codes too.
    cdef Py_ssize_t i
    cdef uint64_t slot
    for i in range(0, count, 8):
        prefetch(<const char*>&codes[i] + PREFETCH_BYTES)
    for i in range(count):
        slot = <Unsigned>(codes[i] - low)
        slots[i] = min(slot, span)


cdef inline void move_items(Move move, size_t size) noexcept nogil:
    cdef Py_ssize_t i
    cdef char* place
    for i in range(move.count):
        place = move.target + move.places[i] * move.target_step
        # There are more groups than the processor can follow by itself.
        prefetch(place + 64)
        prefetch(move.source + i * move.source_step + PREFETCH_BYTES)
        memcpy(place, move.source + i * move.source_step, size)


cdef void move_any(Move move, size_t size) noexcept nogil:
    if size == 8:
        move_items(move, 8)
    elif size == 4:
        move_items(move, 4)
    elif size == 1:
        move_items(move, 1)
    else:
        move_items(move, size)


cdef class Sorter:
    """Sorts by packed integer codes. Code `low + k` has slot k, and all others the slot `span`.

    A table is a packed intp array with an entry for each slot.
    """

    cdef cnp.ndarray array
    cdef const char* codes
    cdef int width
    cdef uint64_t low
    cdef uint64_t span

    def __init__(self, cnp.ndarray codes, low, span):
        self.array = codes
        self.codes = <const char*>cnp.PyArray_DATA(codes)
        self.width = cnp.PyArray_ITEMSIZE(codes)
        self.low, self.span = low % 2**64, span

    cdef void find_slots(
        self, Py_ssize_t start, Py_ssize_t count, Py_ssize_t* slots
    ) noexcept nogil:
        if self.width == 8:
            find_slots_as(<const uint64_t*>self.codes + start, count, self.low, self.span, slots)
        elif self.width == 4:
            find_slots_as(<const uint32_t*>self.codes + start, count, self.low, self.span, slots)
        elif self.width == 2:
            find_slots_as(<const uint16_t*>self.codes + start, count, self.low, self.span, slots)
        else:
            find_slots_as(<const uint8_t*>self.codes + start, count, self.low, self.span, slots)

    def count(self, Py_ssize_t start, Py_ssize_t stop, cnp.ndarray table):
        """Add the positions of a part to the table."""
        cdef Py_ssize_t i, count
        cdef Py_ssize_t[SORTED_AT_ONCE] slots
        cdef Py_ssize_t* counts = <Py_ssize_t*>cnp.PyArray_DATA(table)
        with nogil:
            while start < stop:
                count = min(stop - start, <Py_ssize_t>SORTED_AT_ONCE)
                self.find_slots(start, count, slots)
                for i in range(count):
                    counts[slots[i]] += 1
                start += count

    def move(
        self,
        Py_ssize_t start,
        Py_ssize_t stop,
        cnp.ndarray table,
        Data origin,
        cnp.ndarray out,
    ):
        """Copy a part of the values to the places in the table, which moves on.

        `out` is a matrix of the same type, with a row for each sample.
        """
        cdef Py_ssize_t i, sample, place
        cdef Py_ssize_t[SORTED_AT_ONCE] places
        cdef Py_ssize_t* cursors = <Py_ssize_t*>cnp.PyArray_DATA(table)
        cdef const Source* source = &origin.source
        cdef const Operand* data = &source.data
        cdef const char* first
        cdef Py_ssize_t last = source.length - 1
        cdef Py_ssize_t inner = source.values.sizes[source.values.count - 1]
        cdef Py_ssize_t row_step = cnp.PyArray_STRIDE(out, 0)
        cdef Py_ssize_t together = 1  # samples that are neighbours on both sides
        cdef Move move
        move.source_step = data.value_strides[source.values.count - 1]
        move.target_step = cnp.PyArray_STRIDE(out, 1)
        move.places = &places[0]
        if row_step == data.itemsize == data.sample_strides[source.samples.count - 1]:
            together = source.samples.sizes[source.samples.count - 1]
        with nogil:
            while start < stop:
                move.count = min(stop - start, inner - start % inner, <Py_ssize_t>SORTED_AT_ONCE)
                self.find_slots(start, move.count, places)
                for i in range(move.count):
                    place = cursors[places[i]]
                    cursors[places[i]] = place + 1
                    # Codes that another thread changed since the count must not lead outside.
                    places[i] = min(place, last)
                first = data.data + offset_of(&source.values, data.value_strides, start)
                sample = 0
                while sample < source.count:
                    move.source = first + offset_of(&source.samples, data.sample_strides, sample)
                    move.target = <char*>cnp.PyArray_DATA(out) + sample * row_step
                    move_any(move, together * data.itemsize)
                    sample += together
                start += move.count

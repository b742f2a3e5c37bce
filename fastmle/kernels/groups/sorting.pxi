# A stable counting sort by integer codes. Threads take parts of the positions, and the result is
# the same however those are cut.

cdef enum:
    SORTED_AT_ONCE = 2048

ctypedef fused Unsigned:
    uint8_t
    uint16_t
    uint32_t
    uint64_t


cdef struct Slots:
    # Code `low + k` has slot k, and all others the slot `span`.
    uint64_t low
    uint64_t span
    Py_ssize_t* table  # an entry for each


cdef struct Move:
    # Values of one sample on their way from neighbouring positions to their places.
    const char* source
    char* target
    Py_ssize_t source_step
    Py_ssize_t target_step
    size_t size
    Py_ssize_t* places
    Py_ssize_t last  # place
    Py_ssize_t count


cdef inline Py_ssize_t* slot_of(const Unsigned* code, Slots slots) noexcept nogil:
    # The difference wraps around, which serves signed codes too.
    cdef uint64_t slot = <Unsigned>(code[0] - slots.low)
    prefetch(<const char*>code + PREFETCH_BYTES)
    return slots.table + min(slot, slots.span)


cdef void count_codes(const Unsigned* codes, Py_ssize_t count, Slots slots) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        slot_of(codes + i, slots)[0] += 1


cdef inline void move_item(
    const Move* move, Py_ssize_t i, Py_ssize_t place, size_t size
) noexcept nogil:
    cdef const char* source = move.source + i * move.source_step
    cdef char* target = move.target + place * move.target_step
    prefetch(source + PREFETCH_BYTES)
    # There are more groups than the processor can follow by itself.
    prefetch(target + 32)
    memcpy(target, source, size)


cdef inline void place_items(
    const Unsigned* codes, Slots slots, Move move, size_t size
) noexcept nogil:
    cdef Py_ssize_t i, place
    cdef Py_ssize_t* cursor
    for i in range(move.count):
        cursor = slot_of(codes + i, slots)
        place = cursor[0]
        cursor[0] = place + 1
        # Codes that another thread has changed since the count must not lead outside.
        move.places[i] = place = min(place, move.last)
        move_item(&move, i, place, size)


cdef void find_places(const Unsigned* codes, Slots slots, const Move* move) noexcept nogil:
    """Take the places from the table, and move the first sample's values in the same loop."""
    if move.size == 8:
        place_items(codes, slots, move[0], 8)
    elif move.size == 4:
        place_items(codes, slots, move[0], 4)
    elif move.size == 1:
        place_items(codes, slots, move[0], 1)
    else:
        place_items(codes, slots, move[0], move.size)


cdef inline void move_items(Move move, size_t size) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(move.count):
        move_item(&move, i, move.places[i], size)


cdef void follow_places(const Move* move) noexcept nogil:
    if move.size == 8:
        move_items(move[0], 8)
    elif move.size == 4:
        move_items(move[0], 4)
    else:
        move_items(move[0], move.size)


cdef class Sorter:
    """Sorts by packed integer codes. A table is a packed intp array, as in `Slots`."""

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

    def count(self, Py_ssize_t start, Py_ssize_t stop, cnp.ndarray table):
        """Add the positions of a part to the table."""
        cdef Slots slots = Slots(self.low, self.span, <Py_ssize_t*>cnp.PyArray_DATA(table))
        with nogil:
            if self.width == 8:
                count_codes(<const uint64_t*>self.codes + start, stop - start, slots)
            elif self.width == 4:
                count_codes(<const uint32_t*>self.codes + start, stop - start, slots)
            elif self.width == 2:
                count_codes(<const uint16_t*>self.codes + start, stop - start, slots)
            else:
                count_codes(<const uint8_t*>self.codes + start, stop - start, slots)

    cdef void place(self, Py_ssize_t start, Slots slots, const Move* move) noexcept nogil:
        if self.width == 8:
            find_places(<const uint64_t*>self.codes + start, slots, move)
        elif self.width == 4:
            find_places(<const uint32_t*>self.codes + start, slots, move)
        elif self.width == 2:
            find_places(<const uint16_t*>self.codes + start, slots, move)
        else:
            find_places(<const uint8_t*>self.codes + start, slots, move)

    def move(
        self, Py_ssize_t start, Py_ssize_t stop, cnp.ndarray table, Data origin, cnp.ndarray out
    ):
        """Copy a part of the values to the places in the table, which moves on.

        `out` is a matrix of the same type, with a row for each of at least one sample.
        """
        cdef Py_ssize_t sample
        cdef Py_ssize_t[SORTED_AT_ONCE] places
        cdef Slots slots = Slots(self.low, self.span, <Py_ssize_t*>cnp.PyArray_DATA(table))
        cdef const Source* source = &origin.source
        cdef const Operand* data = &source.data
        cdef const char* first
        cdef Py_ssize_t inner = source.values.sizes[source.values.count - 1]
        cdef Py_ssize_t row_step = cnp.PyArray_STRIDE(out, 0)
        cdef Py_ssize_t together = 1  # samples that are neighbours on both sides
        cdef Move move
        if row_step == data.itemsize == data.sample_strides[source.samples.count - 1]:
            together = source.samples.sizes[source.samples.count - 1]
        move.source_step = data.value_strides[source.values.count - 1]
        move.target_step = cnp.PyArray_STRIDE(out, 1)
        move.size = together * data.itemsize
        move.places, move.last = &places[0], source.length - 1
        with nogil:
            while start < stop:
                move.count = min(stop - start, inner - start % inner, <Py_ssize_t>SORTED_AT_ONCE)
                first = data.data + offset_of(&source.values, data.value_strides, start)
                move.source, move.target = first, <char*>cnp.PyArray_DATA(out)
                self.place(start, slots, &move)
                sample = together
                while sample < source.count:
                    move.source = first + offset_of(&source.samples, data.sample_strides, sample)
                    move.target += together * row_step
                    follow_places(&move)
                    sample += together
                start += move.count

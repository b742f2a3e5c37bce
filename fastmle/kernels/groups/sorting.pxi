# A stable counting sort by integer codes. Threads take parts of the positions, and the result is
# the same however those are cut.

cdef enum:
    SORTED_AT_ONCE = 1024
    READ_AHEAD = 2048  # bytes
    # Into each group's next cache line: there are more groups than the processor can follow.
    WRITE_AHEAD = 48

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
    Py_ssize_t last  # place


cdef struct Move:
    # Values of one sample on their way from neighbouring positions to their places.
    const char* source
    char* target
    Py_ssize_t source_step
    Py_ssize_t target_step
    size_t size
    Py_ssize_t* places
    Py_ssize_t count


cdef inline Py_ssize_t next_place(Unsigned code, Slots slots) noexcept nogil:
    """Return a code's entry in the table, and add one to it."""
    # The difference wraps around, which serves signed codes too.
    cdef uint64_t slot = min(<uint64_t><Unsigned>(code - slots.low), slots.span)
    cdef Py_ssize_t place = slots.table[slot]
    slots.table[slot] = place + 1
    # Codes that another thread has changed since the count must not lead outside.
    return min(place, slots.last)


cdef inline void put(const char* source, char* target, size_t size) noexcept nogil:
    prefetch(target + <int>WRITE_AHEAD)
    memcpy(target, source, size)


cdef inline void sort_item(
    const Unsigned* codes, Slots slots, const Move* move, Py_ssize_t i, size_t size
) noexcept nogil:
    cdef Py_ssize_t place = next_place(codes[i], slots)
    if size:
        put(move.source + i * size, move.target + place * size, size)


cdef inline void sort_packed(
    const Unsigned* codes, Slots slots, Move move, size_t size
) noexcept nogil:
    # Stores wait for memory in a short queue, so any further one in this loop would slow it.
    cdef Py_ssize_t line, i
    for line in range(move.count >> 3):
        prefetch(<const char*>(codes + 8 * line) + <int>READ_AHEAD)
        if size:
            prefetch(move.source + 8 * line * size + <int>READ_AHEAD)
        for i in range(8):
            sort_item(codes, slots, &move, 8 * line + i, size)
    for i in range(move.count & ~7, move.count):
        sort_item(codes, slots, &move, i, size)


cdef void follow_codes(const Unsigned* codes, Slots slots, Move move) noexcept nogil:
    """Write `places` if there are any. Else move packed values, or with a size of 0 only count."""
    cdef Py_ssize_t i
    if move.places != NULL:
        for i in range(move.count):
            move.places[i] = next_place(codes[i], slots)
    elif move.size == 8:
        sort_packed(codes, slots, move, 8)
    elif move.size == 4:
        sort_packed(codes, slots, move, 4)
    elif move.size == 1:
        sort_packed(codes, slots, move, 1)
    else:
        sort_packed(codes, slots, move, 0)


cdef inline void move_items(Move move, size_t size) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(move.count):
        put(
            move.source + i * move.source_step,
            move.target + move.places[i] * move.target_step,
            size,
        )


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
    cdef Py_ssize_t length
    cdef int width
    cdef uint64_t low

    def __init__(self, cnp.ndarray codes, low):
        self.array, self.length = codes, len(codes)
        self.codes = <const char*>cnp.PyArray_DATA(codes)
        self.width = cnp.PyArray_ITEMSIZE(codes)
        self.low = low % 2**64

    cdef Slots slots_in(self, cnp.ndarray table) noexcept:
        cdef Py_ssize_t* entries = <Py_ssize_t*>cnp.PyArray_DATA(table)
        return Slots(self.low, cnp.PyArray_SIZE(table) - 1, entries, self.length - 1)

    cdef void follow(self, Py_ssize_t start, Slots slots, Move move) noexcept nogil:
        if self.width == 8:
            follow_codes(<const uint64_t*>self.codes + start, slots, move)
        elif self.width == 4:
            follow_codes(<const uint32_t*>self.codes + start, slots, move)
        elif self.width == 2:
            follow_codes(<const uint16_t*>self.codes + start, slots, move)
        else:
            follow_codes(<const uint8_t*>self.codes + start, slots, move)

    def count(self, Py_ssize_t start, Py_ssize_t stop, cnp.ndarray table):
        """Add the positions of a part to the table."""
        cdef Slots slots = self.slots_in(table)
        with nogil:
            self.follow(start, slots, Move(NULL, NULL, 0, 0, 0, NULL, stop - start))

    def move(
        self, Py_ssize_t start, Py_ssize_t stop, cnp.ndarray table, Data origin, cnp.ndarray out
    ):
        """Copy a part of the values to the places in the table, which moves on.

        `out` is a matrix of the same type, with a row for each of at least one sample.
        """
        cdef Py_ssize_t sample
        cdef Py_ssize_t[SORTED_AT_ONCE] places
        cdef Slots slots = self.slots_in(table)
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
        cdef bint packed = source.count == together and move.size in (1, 4, 8) and (
            move.source_step == move.target_step == <Py_ssize_t>move.size
        )
        move.places = <Py_ssize_t*>NULL if packed else &places[0]
        with nogil:
            while start < stop:
                move.count = min(stop - start, inner - start % inner, <Py_ssize_t>SORTED_AT_ONCE)
                first = data.data + offset_of(&source.values, data.value_strides, start)
                move.source, move.target = first, <char*>cnp.PyArray_DATA(out)
                self.follow(start, slots, move)
                sample = source.count if packed else 0
                while sample < source.count:
                    move.source = first + offset_of(&source.samples, data.sample_strides, sample)
                    follow_places(&move)
                    move.target += together * row_step
                    sample += together
                start += move.count

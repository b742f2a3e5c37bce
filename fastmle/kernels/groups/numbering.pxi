# Numbering labels of a fixed width by their bytes, in a hash table with linear probing.

cdef extern from *:
    const uint64_t GOLDEN_RATIO "0x9e3779b97f4a7c15ULL"

cdef enum:
    HASHED_AT_ONCE = 256
    FIRST_TABLE_BITS = 12
    # Up to this size a table stays in cache, and is kept sparse so that probes rarely collide.
    SMALL_TABLE_BITS = 15


cdef struct Entry:
    uint64_t hash
    uint32_t seen  # one past the first position of the label; 0 in a free entry
    uint32_t code


cdef struct Numbering:
    const char* labels
    Py_ssize_t width
    Entry* entries
    int bits  # of the table's size
    Py_ssize_t count


cdef inline uint64_t stir(uint64_t word) noexcept nogil:
    return (word ^ word >> 32) * GOLDEN_RATIO


cdef inline uint64_t word_at(const char* start) noexcept nogil:
    cdef uint64_t word
    memcpy(&word, start, 8)
    return word


cdef inline uint64_t hash_label(const char* label, Py_ssize_t width) noexcept nogil:
    """One to one for labels of up to eight bytes."""
    cdef Py_ssize_t i
    cdef uint64_t state = 0
    if width < 8:
        for i in range(width):
            state = state << 8 | <uint8_t>label[i]
        return stir(stir(state))
    for i in range((width - 1) >> 3):
        state = stir(state ^ word_at(label + 8 * i))
    return stir(stir(state ^ word_at(label + width - 8)))


cdef inline bint heads_differ(const char* a, const char* b, Py_ssize_t width) noexcept nogil:
    """Compare all but the last word, which is equal if the rest and the hashes are."""
    cdef Py_ssize_t i
    for i in range((width - 1) >> 3):
        if word_at(a + 8 * i) != word_at(b + 8 * i):
            return True
    return False


cdef inline Entry* entry_for(
    const Numbering* table, uint64_t hash, const char* label, Py_ssize_t width
) noexcept nogil:
    """The entry of a label, or the free one where it belongs."""
    cdef uint64_t at = hash >> 64 - table.bits
    cdef Entry* entry = &table.entries[at]
    while entry.seen and (
        entry.hash != hash or heads_differ(table.labels + (entry.seen - 1) * width, label, width)
    ):
        at = at + 1 & (<uint64_t>1 << table.bits) - 1
        entry = &table.entries[at]
    return entry


cdef object double_table(Numbering* table):
    """Double the table, or start it, and return the array that holds it."""
    cdef Py_ssize_t i, size = <Py_ssize_t>1 << table.bits
    cdef const char* label
    cdef Entry* old = table.entries
    # NumPy asks for huge pages, which a large table needs.
    memory = np.zeros(2 * size * sizeof(Entry), np.uint8)
    table.entries = <Entry*>cnp.PyArray_DATA(memory)
    table.bits += 1
    with nogil:
        for i in range(size if old != NULL else 0):
            if old[i].seen:
                label = table.labels + (old[i].seen - 1) * table.width
                entry_for(table, old[i].hash, label, table.width)[0] = old[i]
    return memory


cdef inline bint is_crowded(const Numbering* table) noexcept nogil:
    return (64 if table.bits < SMALL_TABLE_BITS else 3) * table.count >> table.bits != 0


cdef inline uint32_t code_of(
    Numbering* table, uint64_t hash, Py_ssize_t position, Py_ssize_t width
) noexcept nogil:
    cdef const char* label = table.labels + position * width
    cdef Entry* entry = entry_for(table, hash, label, width)
    prefetch(label + PREFETCH_BYTES)
    if not entry.seen:
        entry[0] = Entry(hash, position + 1, table.count)
        table.count += 1
    return entry.code


cdef inline Py_ssize_t number_some(
    Numbering table, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t width, uint32_t* codes
) noexcept nogil:
    """Return the new count of labels."""
    cdef Py_ssize_t i, seen
    cdef uint64_t[HASHED_AT_ONCE] hashes
    if table.bits <= SMALL_TABLE_BITS:
        for i in range(start, stop):
            codes[i] = code_of(&table, hash_label(table.labels + i * width, width), i, width)
        return table.count
    # Ask for all the entries, and then for the labels they point to, before waiting for any.
    for i in range(stop - start):
        hashes[i] = hash_label(table.labels + (start + i) * width, width)
        prefetch(<const char*>&table.entries[hashes[i] >> 64 - table.bits])
    for i in range(stop - start if width > 8 else 0):
        seen = table.entries[hashes[i] >> 64 - table.bits].seen
        prefetch(table.labels + (seen - 1) * width)
        prefetch(table.labels + seen * width - 9)
    for i in range(start, stop):
        codes[i] = code_of(&table, hashes[i - start], i, width)
    return table.count


def number_labels(cnp.ndarray labels, cnp.ndarray codes):
    """Give equal bytes equal codes from 0 up, and return where each code first occurs.

    Both arrays are packed and shorter than 2**31, and the codes have 32 bits.
    """
    cdef Py_ssize_t i, stop, start = 0, length = len(labels)
    cdef uint32_t* out = <uint32_t*>cnp.PyArray_DATA(codes)
    cdef Py_ssize_t* firsts
    cdef Numbering table = Numbering(
        <const char*>cnp.PyArray_DATA(labels), labels.itemsize, NULL, FIRST_TABLE_BITS - 1, 0
    )
    memory = None
    while memory is None or start < length:
        memory = double_table(&table)
        with nogil:
            while start < length and not is_crowded(&table):
                stop = min(start + HASHED_AT_ONCE, length)
                if table.width == 8:
                    table.count = number_some(table, start, stop, 8, out)
                else:
                    table.count = number_some(table, start, stop, table.width, out)
                start = stop
    positions = np.empty(table.count, np.intp)
    firsts = <Py_ssize_t*>cnp.PyArray_DATA(positions)
    for i in range(<Py_ssize_t>1 << table.bits):
        if table.entries[i].seen:
            firsts[table.entries[i].code] = table.entries[i].seen - 1
    return positions


def renumber(cnp.ndarray codes, cnp.ndarray table):
    """Replace each code by its entry in a table. Both are packed and have 32 bits."""
    cdef Py_ssize_t i, length = len(codes)
    cdef uint32_t* own = <uint32_t*>cnp.PyArray_DATA(codes)
    cdef const uint32_t* shared = <const uint32_t*>cnp.PyArray_DATA(table)
    with nogil:
        for i in range(length):
            own[i] = shared[own[i]]

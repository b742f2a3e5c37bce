# Numbering labels of a fixed width by their bytes, in a hash table with linear probing.

from libc.stdlib cimport calloc
from libc.string cimport memcmp

cdef extern from *:
    const uint64_t GOLDEN_RATIO "0x9e3779b97f4a7c15ULL"

cdef enum:
    HASHED_AT_ONCE = 256
    FIRST_TABLE_BITS = 12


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


cdef inline uint64_t hash_label(const char* label, Py_ssize_t width) noexcept nogil:
    """One to one for labels of up to eight bytes."""
    cdef Py_ssize_t i
    cdef uint64_t word = 0, state = 0
    if width < 8:
        for i in range(width):
            word = word << 8 | <uint8_t>label[i]
        return stir(stir(word))
    for i in range((width - 1) >> 3):
        memcpy(&word, label + 8 * i, 8)
        state = stir(state ^ word)
    memcpy(&word, label + width - 8, 8)
    return stir(stir(state ^ word))


cdef inline Entry* entry_for(
    const Numbering* table, uint64_t hash, Py_ssize_t position
) noexcept nogil:
    """The entry of the label at a position, or the free one where it belongs."""
    cdef uint64_t at = hash >> 64 - table.bits
    cdef Py_ssize_t width = table.width
    cdef Entry* entry = &table.entries[at]
    while entry.seen and (
        entry.hash != hash
        or width > 8
        and memcmp(table.labels + (entry.seen - 1) * width, table.labels + position * width, width)
    ):
        at = at + 1 & (<uint64_t>1 << table.bits) - 1
        entry = &table.entries[at]
    return entry


cdef bint double_table(Numbering* table) noexcept nogil:
    """Double the table, or start it; say if there was memory."""
    cdef Py_ssize_t i, size = <Py_ssize_t>1 << table.bits
    cdef Entry* old = table.entries
    table.bits += 1
    table.entries = <Entry*>calloc(2 * size, sizeof(Entry))
    if old != NULL and table.entries != NULL:
        for i in range(size):
            if old[i].seen:
                entry_for(table, old[i].hash, old[i].seen - 1)[0] = old[i]
    free(old)
    return table.entries != NULL


cdef inline void number_some(
    Numbering* table, Py_ssize_t start, Py_ssize_t count, uint32_t* codes
) noexcept nogil:
    cdef Py_ssize_t i
    cdef Entry* entry
    cdef const char* label
    cdef uint64_t[HASHED_AT_ONCE] hashes
    for i in range(count):
        label = table.labels + (start + i) * table.width
        hashes[i] = hash_label(label, table.width)
        prefetch(label + PREFETCH_BYTES)
        prefetch(<const char*>&table.entries[hashes[i] >> 64 - table.bits])
    for i in range(count):
        entry = entry_for(table, hashes[i], start + i)
        if not entry.seen:
            entry[0] = Entry(hashes[i], start + i + 1, table.count)
            table.count += 1
        codes[start + i] = entry.code


def number_labels(cnp.ndarray labels, cnp.ndarray codes):
    """Give equal bytes equal codes from 0 up, and return where each code first occurs.

    Both arrays are packed and shorter than 2**31, and the codes have 32 bits.
    """
    cdef Py_ssize_t i, start = 0, length = len(labels)
    cdef uint32_t* out = <uint32_t*>cnp.PyArray_DATA(codes)
    cdef Py_ssize_t* firsts
    cdef Numbering table = Numbering(
        <const char*>cnp.PyArray_DATA(labels), labels.itemsize, NULL, FIRST_TABLE_BITS - 1, 0
    )
    with nogil:
        double_table(&table)
        while start < length and table.entries != NULL:
            number_some(&table, start, min(length - start, <Py_ssize_t>HASHED_AT_ONCE), out)
            start += HASHED_AT_ONCE
            if 3 * table.count >> table.bits:
                double_table(&table)
    if table.entries == NULL:
        raise MemoryError("cannot allocate a table of the labels")
    try:
        positions = np.empty(table.count, np.intp)
        firsts = <Py_ssize_t*>cnp.PyArray_DATA(positions)
        for i in range(<Py_ssize_t>1 << table.bits):
            if table.entries[i].seen:
                firsts[table.entries[i].code] = table.entries[i].seen - 1
        return positions
    finally:
        free(table.entries)

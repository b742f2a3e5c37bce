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
    uint32_t code
    uint32_t count  # 0 in a free entry


cdef struct Numbering:
    Entry* entries
    int bits  # of the table's size
    char* distinct  # the labels in order of their codes
    Py_ssize_t count


cdef struct Width:
    Py_ssize_t bytes
    Py_ssize_t heads  # whole words before the last one, which may overlap them


cdef inline uint64_t stir(uint64_t word) noexcept nogil:
    return (word ^ word >> 32) * GOLDEN_RATIO


cdef inline uint64_t word_at(const char* start) noexcept nogil:
    cdef uint64_t word
    memcpy(&word, start, 8)
    return word


cdef inline uint64_t hash_label(const char* label, Width width) noexcept nogil:
    """One to one in the last word."""
    cdef Py_ssize_t i
    cdef uint64_t state = 0
    if not width.heads and width.bytes < 8:
        for i in range(width.bytes):
            state |= <uint64_t><uint8_t>label[i] << 8 * i
        return stir(stir(state))
    for i in range(width.heads):
        state = stir(state ^ word_at(label + 8 * i))
    return stir(stir(state ^ word_at(label + width.bytes - 8)))


cdef inline bint heads_differ(const char* a, const char* b, Width width) noexcept nogil:
    """Compare all but the last word, which is equal if the rest and the hashes are."""
    cdef Py_ssize_t i
    cdef uint64_t difference = 0
    for i in range(width.heads):
        difference |= word_at(a + 8 * i) ^ word_at(b + 8 * i)
    return difference != 0


cdef inline Entry* home_of(const Numbering* table, uint64_t hash) noexcept nogil:
    return &table.entries[hash >> 64 - table.bits]


cdef inline Entry* after(const Numbering* table, const Entry* entry) noexcept nogil:
    return &table.entries[entry - table.entries + 1 & (<Py_ssize_t>1 << table.bits) - 1]


cdef inline bint holds(
    const Numbering* table, const Entry* entry, uint64_t hash, const char* label, Width width
) noexcept nogil:
    return entry.hash == hash and entry.count and not heads_differ(
        table.distinct + entry.code * width.bytes, label, width
    )


cdef Entry* probe(Numbering* table, uint64_t hash, const char* label, Width width) noexcept nogil:
    """The entry of a label, which gets a code if it is new."""
    cdef Entry* entry = home_of(table, hash)
    while entry.count and not holds(table, entry, hash, label, width):
        entry = after(table, entry)
    if not entry.count:
        entry.hash, entry.code = hash, table.count
        memcpy(table.distinct + table.count * width.bytes, label, width.bytes)
        table.count += 1
    return entry


cdef inline Py_ssize_t most_labels(int bits) noexcept nogil:
    """A table that holds this many is doubled before the next batch."""
    return (<Py_ssize_t>1 << bits) // (64 if bits < SMALL_TABLE_BITS else 3)


cdef tuple double_table(Numbering* table, cnp.ndarray labels):
    """Double the table, or start it, and return the arrays that hold it."""
    cdef Py_ssize_t i
    cdef Entry* entry
    cdef Numbering old = table[0]
    table.bits += 1
    # NumPy asks for huge pages, which a large table needs.
    entries = np.zeros(sizeof(Entry) << table.bits, np.uint8)
    distinct = np.empty(max(most_labels(table.bits), old.count) + HASHED_AT_ONCE, labels.dtype)
    table.entries = <Entry*>cnp.PyArray_DATA(entries)
    table.distinct = <char*>cnp.PyArray_DATA(distinct)
    if old.count:
        memcpy(table.distinct, old.distinct, old.count * cnp.PyArray_ITEMSIZE(labels))
    with nogil:
        for i in range(<Py_ssize_t>1 << old.bits if old.count else 0):
            if old.entries[i].count:
                entry = home_of(table, old.entries[i].hash)
                while entry.count:
                    entry = after(table, entry)
                entry[0] = old.entries[i]
    return entries, distinct


cdef inline void number_batch(
    Numbering* table, const char* labels, Py_ssize_t count, Width width, uint32_t* codes
) noexcept nogil:
    cdef Py_ssize_t i
    cdef uint64_t[HASHED_AT_ONCE] hashes
    cdef Numbering known = table[0]  # a copy, which the stores below cannot change
    cdef Entry* entry
    for i in range(count):
        hashes[i] = hash_label(labels + i * width.bytes, width)
    if known.bits > SMALL_TABLE_BITS:
        # Ask for all the entries, and then for the labels they point to, before waiting for any.
        for i in range(count):
            prefetch(<const char*>home_of(&known, hashes[i]))
        for i in range(count if width.heads else 0):
            prefetch(known.distinct + home_of(&known, hashes[i]).code * width.bytes)
    for i in range(count):
        prefetch(labels + (i + 2 * HASHED_AT_ONCE) * width.bytes)
        entry = home_of(&known, hashes[i])
        if not holds(&known, entry, hashes[i], labels + i * width.bytes, width):
            entry = probe(table, hashes[i], labels + i * width.bytes, width)
        entry.count += 1
        codes[i] = entry.code


cdef void number_some(
    Numbering* table, const char* labels, Py_ssize_t count, Py_ssize_t size, uint32_t* codes
) noexcept nogil:
    """With the common widths as constants, the loops over words unroll."""
    cdef Py_ssize_t heads = max(size - 1, 0) >> 3
    if size == 8:
        number_batch(table, labels, count, Width(8, 0), codes)
    elif size == 4:
        number_batch(table, labels, count, Width(4, 0), codes)
    elif heads == 1:
        number_batch(table, labels, count, Width(size, 1), codes)
    elif heads == 2:
        number_batch(table, labels, count, Width(size, 2), codes)
    elif heads == 3:
        number_batch(table, labels, count, Width(size, 3), codes)
    else:
        number_batch(table, labels, count, Width(size, heads), codes)


def number_labels(cnp.ndarray labels, cnp.ndarray codes):
    """Give equal bytes equal codes from 0 up. Return each code's label, and how often it occurs.

    Both arrays are packed and shorter than 2**31, and the codes have 32 bits. The counts end in
    one more entry, of 0, as a table of `Sorter` does.
    """
    cdef Py_ssize_t i, count, start = 0, length = len(labels), size = labels.itemsize
    cdef const char* first = <const char*>cnp.PyArray_DATA(labels)
    cdef uint32_t* out = <uint32_t*>cnp.PyArray_DATA(codes)
    cdef Numbering table = Numbering(NULL, FIRST_TABLE_BITS - 1, NULL, 0)
    memory = None
    while memory is None or start < length:
        memory = double_table(&table, labels)
        with nogil:
            while start < length and table.count < most_labels(table.bits):
                count = min(<Py_ssize_t>HASHED_AT_ONCE, length - start)
                number_some(&table, first + start * size, count, size, out + start)
                start += count
    counts = np.zeros(table.count + 1, np.intp)
    cdef Py_ssize_t* by_code = <Py_ssize_t*>cnp.PyArray_DATA(counts)
    with nogil:
        for i in range(<Py_ssize_t>1 << table.bits):
            if table.entries[i].count:
                by_code[table.entries[i].code] = table.entries[i].count
    return memory[1][: table.count], counts

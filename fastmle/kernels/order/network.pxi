# Batcher's odd-even merge sort, which sorts every lane of some rows at once and never branches on
# a value. Where `weights` is not NULL, each weight follows its value.


cdef struct Sortable:
    vec* values
    vec* weights


cdef enum Content:
    DOUBLES
    WEIGHTED_DOUBLES
    FLOATS  # twice as many lanes


cdef inline void order_pair(
    Sortable rows, Content content, Py_ssize_t i, Py_ssize_t j
) noexcept nogil:
    cdef vec first, second
    cdef vec a = rows.values[i], b = rows.values[j]
    if content == WEIGHTED_DOUBLES:
        first, second = rows.weights[i], rows.weights[j]
        rows.weights[i] = select(b < a, second, first)
        rows.weights[j] = select(b < a, first, second)
    rows.values[i] = smaller_floats(a, b) if content == FLOATS else smaller(a, b)
    rows.values[j] = larger_floats(b, a) if content == FLOATS else larger(b, a)


# Each of these merges the sorted halves of the rows `first`, `first + step` and so on. They are
# spelled out so that the compiler sees constant indices and keeps the rows in registers.

cdef inline void merge_4(Sortable rows, Content content, int first, int step) noexcept nogil:
    order_pair(rows, content, first, first + 2 * step)
    order_pair(rows, content, first + step, first + 3 * step)
    order_pair(rows, content, first + step, first + 2 * step)


cdef inline void merge_8(Sortable rows, Content content, int first, int step) noexcept nogil:
    cdef int i
    merge_4(rows, content, first, 2 * step)
    merge_4(rows, content, first + step, 2 * step)
    for i in range(1, 7, 2):
        order_pair(rows, content, first + i * step, first + (i + 1) * step)


cdef inline void merge_16(Sortable rows, Content content) noexcept nogil:
    cdef int i
    merge_8(rows, content, 0, 2)
    merge_8(rows, content, 1, 2)
    for i in range(1, 15, 2):
        order_pair(rows, content, i, i + 1)


cdef inline void sort_8(Sortable rows, Content content, int first) noexcept nogil:
    cdef int i
    for i in range(4):
        order_pair(rows, content, first + 2 * i, first + 2 * i + 1)
    merge_4(rows, content, first, 1)
    merge_4(rows, content, first + 4, 1)
    merge_8(rows, content, first, 1)


cdef inline void order_held(
    Sortable rows, Content content, Py_ssize_t count, Py_ssize_t first, Py_ssize_t step, int size,
    bint halves,
) noexcept nogil:
    """Sort 8 rows in registers, or merge 16, after sorting their `halves` if asked."""
    cdef int i
    cdef vec[16] values, weights
    cdef Sortable held = Sortable(&values[0], &weights[0])
    for i in range(size):
        values[i] = rows.values[min(first + i * step, count)]
        if content == WEIGHTED_DOUBLES:
            weights[i] = rows.weights[min(first + i * step, count)]
    if halves:
        sort_8(held, content, 0)
    if size == 16:
        if halves:
            sort_8(held, content, 8)
        merge_16(held, content)
    for i in range(size):
        rows.values[min(first + i * step, count)] = values[i]
        if content == WEIGHTED_DOUBLES:
            rows.weights[min(first + i * step, count)] = weights[i]


cdef inline void merge_runs(
    Sortable rows, Content content, Py_ssize_t count, Py_ssize_t start, Py_ssize_t run
) noexcept nogil:
    cdef Py_ssize_t i, step = run >> 3
    cdef Py_ssize_t stop = min(count, start + 2 * run)
    for i in range(step):
        order_held(rows, content, count, start + i, step, 16, False)
    while step > 1:
        step >>= 1
        i = start + step
        while i + step < stop:
            order_pair(rows, content, i, i + step)
            i = (i + 1) | step


cdef inline void run_network(Sortable rows, Content content, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t start = 0, run = 16
    while start + 8 < count:
        order_held(rows, content, count, start, 1, 16, True)
        start += 16
    if start < count:
        order_held(rows, content, count, start, 1, 8, True)
    while run < count:
        start = 0
        while start + run < count:
            merge_runs(rows, content, count, start, run)
            start += 2 * run
        run *= 2


cdef void sort_rows(Sortable rows, Py_ssize_t count) noexcept nogil:
    """Sort `count` rows. One more row is overwritten, to stand for all past the end."""
    rows.values[count] = vec(INFINITY)
    if rows.weights == NULL:
        run_network(rows, DOUBLES, count)
    else:
        rows.weights[count] = vec(0.0)
        run_network(rows, WEIGHTED_DOUBLES, count)


cdef void sort_float_rows(vec* rows, Py_ssize_t count) noexcept nogil:
    """As `sort_rows`, where the bits of each row are floats."""
    rows[count] = from_words(words(0x7F8000007F800000ULL))
    run_network(Sortable(rows, NULL), FLOATS, count)

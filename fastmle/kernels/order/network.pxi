# Batcher's odd-even merge sort, which sorts every lane of some rows at once and never branches on
# a value. Where `weights` is not NULL, each weight follows its value.


cdef struct Sortable:
    vec* values
    vec* weights


cdef struct Ranks:
    Py_ssize_t first
    Py_ssize_t stop


cdef inline void order_pair(Sortable rows, bint paired, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
    cdef vec first, second
    cdef vec a = rows.values[i], b = rows.values[j]
    if paired:
        first, second = rows.weights[i], rows.weights[j]
        rows.weights[i] = select(b < a, second, first)
        rows.weights[j] = select(b < a, first, second)
    rows.values[i] = smaller(a, b)
    rows.values[j] = larger(b, a)


# Each of these merges the sorted halves of the rows `first`, `first + step` and so on. They are
# spelled out so that the compiler sees constant indices and keeps the rows in registers.

cdef inline void merge_4(Sortable rows, bint paired, int first, int step) noexcept nogil:
    order_pair(rows, paired, first, first + 2 * step)
    order_pair(rows, paired, first + step, first + 3 * step)
    order_pair(rows, paired, first + step, first + 2 * step)


cdef inline void merge_8(Sortable rows, bint paired, int first, int step) noexcept nogil:
    cdef int i
    merge_4(rows, paired, first, 2 * step)
    merge_4(rows, paired, first + step, 2 * step)
    for i in range(1, 7, 2):
        order_pair(rows, paired, first + i * step, first + (i + 1) * step)


cdef inline void merge_16(Sortable rows, bint paired) noexcept nogil:
    cdef int i
    merge_8(rows, paired, 0, 2)
    merge_8(rows, paired, 1, 2)
    for i in range(1, 15, 2):
        order_pair(rows, paired, i, i + 1)


cdef inline void sort_8(Sortable rows, bint paired, int first) noexcept nogil:
    cdef int i
    for i in range(4):
        order_pair(rows, paired, first + 2 * i, first + 2 * i + 1)
    merge_4(rows, paired, first, 1)
    merge_4(rows, paired, first + 4, 1)
    merge_8(rows, paired, first, 1)


cdef inline void order_16(
    Sortable rows, bint paired, Py_ssize_t count, Py_ssize_t first, Py_ssize_t step, bint halves
) noexcept nogil:
    """Merge 16 rows in registers, after sorting their `halves` if asked."""
    cdef int i
    cdef vec[16] values, weights
    cdef Sortable held = Sortable(&values[0], &weights[0])
    for i in range(16):
        values[i] = rows.values[min(first + i * step, count)]
        if paired:
            weights[i] = rows.weights[min(first + i * step, count)]
    if halves:
        sort_8(held, paired, 0)
        sort_8(held, paired, 8)
    merge_16(held, paired)
    for i in range(16):
        rows.values[min(first + i * step, count)] = values[i]
        if paired:
            rows.weights[min(first + i * step, count)] = weights[i]


cdef inline void merge_runs(
    Sortable rows, bint paired, Py_ssize_t count, Py_ssize_t start, Py_ssize_t run, Ranks needed
) noexcept nogil:
    cdef Py_ssize_t i, step = run >> 3
    cdef Py_ssize_t stop = min(count, start + 2 * run)
    for i in range(step):
        order_16(rows, paired, count, start + i, step, False)
    while step > 1:
        step >>= 1
        # From here on a value moves by less than twice the step.
        i = max(start, (needed.first - 2 * step) & -2 * step) + step
        stop = min(stop, needed.stop + 2 * step)
        while i + step < stop:
            order_pair(rows, paired, i, i + step)
            i = (i + 1) | step


cdef inline void run_network(
    Sortable rows, bint paired, Py_ssize_t count, Ranks needed
) noexcept nogil:
    cdef Ranks every = Ranks(0, count)
    cdef Py_ssize_t start = 0, run = 16
    while start < count:
        order_16(rows, paired, count, start, 1, True)
        start += 16
    while run < count:
        start = 0
        while start + run < count:
            merge_runs(rows, paired, count, start, run, every if 2 * run < count else needed)
            start += 2 * run
        run *= 2


cdef void sort_rows(Sortable rows, Py_ssize_t count, Ranks needed) noexcept nogil:
    """Put the needed ranks of `count` rows in place. One more row stands for all past the end."""
    rows.values[count] = vec(INFINITY)
    if rows.weights == NULL:
        run_network(rows, False, count, needed)
    else:
        rows.weights[count] = vec(0.0)
        run_network(rows, True, count, needed)

# Sums over a tile of terms whose first parts count by their logarithms.


cdef inline void take_factors(
    const Tile* tile, Py_ssize_t row, Term term, const vec* arguments, int count, int logs,
    vec* totals, vec* products,
) noexcept nogil:
    cdef int k
    cdef Point point
    cdef vec[MAX_SUMS] parts
    point.x = row_of(tile.values, row)
    term(&point, arguments, parts)
    for k in range(logs):
        products[k] = products[k] * parts[k]
    for k in range(logs, count):
        totals[k] = totals[k] + parts[k]


cdef inline void fold_products(
    const Tile* tile, Term term, const vec* arguments, Sums* sums, int count, int logs, bint large
) noexcept nogil:
    cdef int k
    cdef Py_ssize_t row, four, fours = tile.rows >> 2 if large else 0
    cdef Split running
    cdef vec[MAX_SUMS] totals, products
    for k in range(count):
        totals[k], products[k] = vec(0.0), vec(1.0)
    # A test for every fourth row would make GCC keep the totals in memory.
    for four in range(fours):
        for row in range(4):
            take_factors(tile, 4 * four + row, term, arguments, count, logs, totals, products)
        for k in range(logs):
            running = split_normal(products[k])
            products[k], totals[k] = running.mantissa, totals[k] + running.exponent
    for row in range(4 * fours, tile.rows):
        take_factors(tile, row, term, arguments, count, logs, totals, products)
    for k in range(logs):
        totals[k] = multiply_add(totals[k], LN2, log_of_parts(split_normal(products[k])))
    for k in range(count):
        set_sum(sums, k, widen(totals[k]))


cdef inline void fold_weighted_logs(
    const Tile* tile, Term term, const vec* arguments, Sums* sums, int count, int logs
) noexcept nogil:
    cdef int k
    cdef Py_ssize_t row
    cdef Point point
    cdef vec[MAX_SUMS] parts, totals
    cdef vec weight
    for k in range(count):
        totals[k] = vec(0.0)
    for row in range(tile.rows):
        point.x, weight = row_of(tile.values, row), row_of(tile.weights, row)
        term(&point, arguments, parts)
        for k in range(logs):
            parts[k] = log_of_parts(split_normal(parts[k]))
        for k in range(count):
            totals[k] = select(weight == 0.0, totals[k], multiply_add(weight, parts[k], totals[k]))
    for k in range(count):
        set_sum(sums, k, widen(totals[k]))


cdef inline void fold_with_log(
    const Tile* tile, Term term, const vec* arguments, Sums* sums, int count
) noexcept nogil:
    """As `fold`, but slot 0 sums the logarithm of the term's first part, which is from 1 to 8."""
    if tile.weighted:
        fold_weighted_logs(tile, term, arguments, sums, count, 1)
    else:
        fold_products(tile, term, arguments, sums, count, 1, False)


cdef inline void fold_with_large_logs(
    const Tile* tile, Term term, const vec* arguments, Sums* sums, int count, int logs
) noexcept nogil:
    """As `fold_with_log`, for the first `logs` parts, each from 1 to 2^250."""
    if tile.weighted:
        fold_weighted_logs(tile, term, arguments, sums, count, logs)
    else:
        fold_products(tile, term, arguments, sums, count, logs, True)

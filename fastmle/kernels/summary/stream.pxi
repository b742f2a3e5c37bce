# The cheapest sums of unweighted values, in one loop that can read the caller's array itself.
# Going through a buffer would cost as much again as this arithmetic does.

cdef enum:
    # What a stream sums beside the count, the bounds and the total.
    PLAIN
    WITH_FRACTIONS
    WITH_SQUARES
    WITH_PRODUCT
    WITH_PRODUCTS  # of x and of 1 - x

ctypedef fused Streamed:
    double
    float
    int32_t
    int64_t


cdef struct Stream:
    const char* start
    Py_ssize_t rows
    Py_ssize_t step  # bytes between rows
    Py_ssize_t spacing  # bytes between lanes if each holds neighbouring values, else 0
    Py_ssize_t ahead
    bint sets_pivot  # to the first row


cdef struct Chain:
    vec low
    vec high
    vec total
    vec shifted  # these two also hold the sums of a family's own term
    vec squares


cdef struct Running:
    Chain[2] chains  # they take rows in turn, so that one need not wait for the other
    vec pivot
    words fractions
    vec[2] factors  # the products since they were last renormalized
    Split[2] products


cdef inline void take_row(Running* sums, int turn, vec x, int extra, Term term) noexcept nogil:
    cdef Point point
    cdef vec[2] parts
    cdef vec shift = x - sums.pivot
    cdef Chain* chain = &sums.chains[turn]
    chain.low = smaller(chain.low, x)
    chain.high = larger(chain.high, x)
    chain.total = chain.total + x
    if term != NULL:
        point.x = x
        parts[1] = vec(0.0)
        term(&point, &sums.pivot, parts)
        chain.shifted = multiply_add(parts[0], in_register(vec(1.0)), chain.shifted)
        chain.squares = multiply_add(parts[1], in_register(vec(1.0)), chain.squares)
    if extra == WITH_FRACTIONS:
        sums.fractions = sums.fractions | to_words(x - nearest(x))
    elif extra == WITH_SQUARES:
        # The same as an addition, but on the units that the lines above leave idle.
        chain.shifted = multiply_add(shift, in_register(vec(1.0)), chain.shifted)
        chain.squares = multiply_add(shift, shift, chain.squares)
    elif extra >= WITH_PRODUCT:
        sums.factors[0] = sums.factors[0] * x
        sums.factors[1] = sums.factors[1] * (1.0 - x)


cdef inline void multiply_in(Split* product, vec factor) noexcept nogil:
    """Right for a product of FACTORS values that are each within LARGEST_FACTOR of 1."""
    cdef Split parts = split_normal(product.mantissa * factor)
    product.mantissa = parts.mantissa
    product.exponent = product.exponent + parts.exponent


cdef inline void renormalize(Running* sums) noexcept nogil:
    cdef int k
    for k in range(2):
        multiply_in(&sums.products[k], sums.factors[k])
        sums.factors[k] = vec(1.0)


cdef inline vec streamed_row(
    const Streamed* _kind, const Stream* stream, Py_ssize_t row
) noexcept nogil:
    cdef const char* start = stream.start + row * stream.step
    prefetch(start + stream.ahead)
    return in_register(load(<const Streamed*>start))


cdef inline void transposed_rows(
    const Streamed* _kind, const Stream* stream, Py_ssize_t row, vec* rows
) noexcept nogil:
    """Read FACTORS rows from lanes that each hold neighbouring values."""
    cdef int i
    cdef const char* start = stream.start + row * sizeof(Streamed)
    cdef const char* upcoming = stream.start + stream.ahead + row * sizeof(Streamed) * LANES
    for i in range(<int>sizeof(Streamed) * LANES * FACTORS // 64):
        prefetch(upcoming + 64 * i)
    for i in range(FACTORS):
        rows[i] = in_register(
            load(<const Streamed*>(start + i % LANES * stream.spacing) + i // LANES * LANES)
        )
    for i in range(FACTORS // LANES):
        transpose(rows + i * LANES)


cdef inline void take_rows(
    const Streamed* kind,
    const Stream* stream,
    bint transposed,
    int extra,
    Term term,
    Py_ssize_t first,
    Py_ssize_t skipped,
    Running* sums,
) noexcept nogil:
    """Take FACTORS rows from `first` on, but for the first `skipped`."""
    cdef int pair, k
    cdef vec x
    cdef vec[FACTORS] rows
    if transposed:
        transposed_rows(kind, stream, first, rows)
        if (extra == WITH_SQUARES or term != NULL) and first == 0 and stream.sets_pivot:
            sums.pivot = rows[0]
    # In pairs: if the loop is not unrolled, a chain picked by index would have to live in memory.
    for pair in range(FACTORS // 2):
        k = 2 * pair
        if k >= skipped:
            x = rows[k] if transposed else streamed_row(kind, stream, first + k)
            take_row(sums, 0, x, extra, term)
        if k + 1 >= skipped:
            x = rows[k + 1] if transposed else streamed_row(kind, stream, first + k + 1)
            take_row(sums, 1, x, extra, term)
    renormalize(sums)


cdef inline void run_stream(
    const Streamed* kind,
    const Stream* stream,
    bint transposed,
    int extra,
    Term term,
    vec* pivot,
    Sums* out,
) noexcept nogil:
    cdef int k
    cdef Py_ssize_t chunk, left = stream.rows & FACTORS - 1
    cdef int slot = SUM_SHIFTED if term == NULL else SUM_OWN
    cdef Running sums
    cdef Chain* even = &sums.chains[0]
    cdef Chain* odd = &sums.chains[1]
    sums.fractions = words(0)
    sums.pivot = pivot[0]
    for k in range(2):
        sums.chains[k].low, sums.chains[k].high = vec(INFINITY), vec(-INFINITY)
        sums.chains[k].total = sums.chains[k].shifted = sums.chains[k].squares = vec(0.0)
        sums.factors[k] = sums.products[k].mantissa = vec(1.0)
        sums.products[k].exponent = vec(0.0)
    if not transposed and stream.sets_pivot:
        sums.pivot = streamed_row(kind, stream, 0)
    for chunk in range(stream.rows // FACTORS):
        take_rows(kind, stream, transposed, extra, term, chunk * FACTORS, 0, &sums)
    if left:
        # These overlap the rows before them, so that a transpose stays inside the samples.
        take_rows(
            kind, stream, transposed, extra, term, stream.rows - FACTORS, FACTORS - left, &sums
        )

    out.low = smaller(even.low, odd.low)
    out.high = larger(even.high, odd.high)
    out.used |= BOUNDS
    set_sum(out, SUM_WEIGHTS, widen(vec(<double>stream.rows)))
    set_sum(out, SUM_VALUES, widen(even.total + odd.total))
    if extra == WITH_FRACTIONS:
        set_sum(out, SUM_FRACTIONS, widen(magnitude(from_words(sums.fractions))))
    if extra == WITH_SQUARES or term != NULL:
        pivot[0] = sums.pivot
        set_sum(out, slot, widen(even.shifted + odd.shifted))
        set_sum(out, slot + 1, widen(even.squares + odd.squares))
    if extra >= WITH_PRODUCT:
        set_sum(out, SUM_LOGS, widen(log_of_parts(sums.products[0])))
    if extra == WITH_PRODUCTS:
        set_sum(out, SUM_MIRROR_LOGS, widen(log_of_parts(sums.products[1])))


cdef inline void run_either_way(
    const Streamed* kind, const Stream* stream, int extra, Term term, vec* pivot, Sums* out
) noexcept nogil:
    if stream.spacing:
        run_stream(kind, stream, True, extra, term, pivot, out)
    else:
        run_stream(kind, stream, False, extra, term, pivot, out)


cdef inline void stream_term(
    const Stream* stream, Term term, bint single, int extra, vec* pivot, Sums* out
) noexcept nogil:
    """The loops for a family's own term, over float32 if `single`, alone or with the product."""
    if single and extra == PLAIN:
        run_either_way(<const float*>NULL, stream, PLAIN, term, pivot, out)
    elif single:
        run_either_way(<const float*>NULL, stream, WITH_PRODUCT, term, pivot, out)
    elif extra == PLAIN:
        run_either_way(<const double*>NULL, stream, PLAIN, term, pivot, out)
    else:
        run_either_way(<const double*>NULL, stream, WITH_PRODUCT, term, pivot, out)


cdef void sum_stream(
    const Streamed* kind, const Stream* stream, int extra, vec* pivot, Sums* out
) noexcept nogil:
    """Choose the loop that was compiled for `extra`."""
    if extra == PLAIN:
        run_either_way(kind, stream, PLAIN, NULL, pivot, out)
    elif extra == WITH_SQUARES:
        run_either_way(kind, stream, WITH_SQUARES, NULL, pivot, out)
    elif Streamed is double or Streamed is float:
        if extra == WITH_FRACTIONS:
            run_either_way(kind, stream, WITH_FRACTIONS, NULL, pivot, out)
        elif extra == WITH_PRODUCT:
            run_either_way(kind, stream, WITH_PRODUCT, NULL, pivot, out)
        else:
            run_either_way(kind, stream, WITH_PRODUCTS, NULL, pivot, out)


cdef inline void stream_tile(const Tile* tile, int extra, vec pivot, Sums* out) noexcept nogil:
    cdef Stream stream
    stream.start, stream.step, stream.ahead = tile.values.data, tile.values.step, tile.values.ahead
    stream.rows, stream.spacing, stream.sets_pivot = tile.rows, 0, False
    sum_stream(<const double*>NULL, &stream, extra, &pivot, out)


cdef inline bint can_stream(const Source* source, int extra) noexcept nogil:
    """Whether the data is a plain matrix of a type that has a loop for `extra`."""
    cdef const Operand* data = &source.data
    return (
        not source.weighted
        and source.samples.count == source.values.count == 1
        and data.vectors
        and data.itemsize >= 4
        and (data.kind == b"f" or data.kind == b"i" and extra in (PLAIN, WITH_SQUARES))
    )


cdef inline bint stream_window(
    const Source* source,
    const Window* window,
    int extra,
    OwnStream own,
    bint sets_pivot,
    vec* pivot,
    Sums* out,
) noexcept nogil:
    """Sum a window where it lies, if it is whole vectors of a packed matrix; say if it was."""
    cdef Stream stream
    cdef const Operand* data = &source.data
    cdef Py_ssize_t size = data.itemsize
    cdef Py_ssize_t spacing = data.sample_strides[0], stride = data.value_strides[0]
    stream.start = data.data + window.first * spacing + window.start * stride
    stream.rows, stream.spacing, stream.sets_pivot = window.length, 0, sets_pivot
    if not window.lanes and stride == size and window.length >= LANES:
        stream.rows = window.length // LANES
        stream.step, stream.ahead = size * LANES, PREFETCH_BYTES
    elif window.lanes == LANES and spacing == size:
        stream.step, stream.ahead = stride, look_ahead(source, window, spacing, stride)
    elif window.lanes == LANES and stride == size and window.length >= FACTORS:
        if spacing != window.length * size:
            return False
        stream.spacing, stream.ahead = spacing, max(spacing * LANES, <Py_ssize_t>PREFETCH_BYTES)
    else:
        return False
    if own != NULL:
        own(&stream, size == 4, extra, pivot, out)
    elif data.kind == b"f" and size == 8:
        sum_stream(<const double*>NULL, &stream, extra, pivot, out)
    elif data.kind == b"f":
        sum_stream(<const float*>NULL, &stream, extra, pivot, out)
    elif size == 8:
        sum_stream(<const int64_t*>NULL, &stream, extra, pivot, out)
    else:
        sum_stream(<const int32_t*>NULL, &stream, extra, pivot, out)
    return True

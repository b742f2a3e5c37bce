# The running sums of an experiment. fastmle/simulation/measures.py says what they are.

cdef enum:
    SUMS = 6


cdef struct Scale:
    double true_value
    double shift
    double unit


cdef inline void add_lanes(double* sums, vec* totals, int count) noexcept nogil:
    cdef int k, lane
    for k in range(count):
        for lane in range(LANES):
            sums[k] += scalars(totals + k)[lane]


cdef inline vec read_estimates(const double* estimates, int start, int count) noexcept nogil:
    """The next vector of estimates, NaN beyond the last."""
    cdef double[8] rest
    cdef int lane
    if start + LANES <= count:
        return load(estimates + start)
    for lane in range(LANES):
        rest[lane] = estimates[start + lane] if start + lane < count else NAN
    return load(&rest[0])


cdef void sum_series(const double* estimates, int count, Scale scale, double* sums) noexcept nogil:
    cdef vec zero = vec(0.0)
    cdef vec good = zero, first = zero, second = zero, third = zero, fourth = zero
    cdef vec estimate, d, square
    cdef mask finite
    cdef double shrink = 1.0 / scale.unit
    cdef int i
    for i in range((count + LANES - 1) // LANES):
        estimate = read_estimates(estimates, i * LANES, count)
        finite = is_finite(estimate)
        d = select(finite, (estimate - scale.shift) * shrink, 0.0)
        square = d * d
        good = select(finite, good + 1.0, good)
        first = first + d
        second = second + square
        third = multiply_add(square, d, third)
        fourth = multiply_add(square, square, fourth)
    add_lanes(sums, [good, first, second, third, fourth], 5)
    sums[5] += count


cdef void sum_pair(
    const double* left, const double* right, int count, Scale of_left, Scale of_right, double* sums
) noexcept nogil:
    cdef vec zero = vec(0.0)
    cdef vec good = zero, sum_a = zero, sum_b = zero, sum_aa = zero, sum_bb = zero, sum_ab = zero
    cdef vec a, b
    cdef mask both
    cdef double shrink_a = 1.0 / of_left.unit, shrink_b = 1.0 / of_right.unit
    cdef int i
    for i in range((count + LANES - 1) // LANES):
        a = read_estimates(left, i * LANES, count)
        b = read_estimates(right, i * LANES, count)
        both = is_finite(a) & is_finite(b)
        a = select(both, (a - of_left.true_value) * shrink_a, 0.0)
        b = select(both, (b - of_right.true_value) * shrink_b, 0.0)
        a = a * a
        b = b * b
        good = select(both, good + 1.0, good)
        sum_a = sum_a + a
        sum_b = sum_b + b
        sum_aa = multiply_add(a, a, sum_aa)
        sum_bb = multiply_add(b, b, sum_bb)
        sum_ab = multiply_add(a, b, sum_ab)
    add_lanes(sums, [good, sum_a, sum_b, sum_aa, sum_bb, sum_ab], 6)


cdef class Columns:
    """Contiguous float64 arrays, to be reached without the GIL."""

    cdef tuple arrays
    cdef Py_ssize_t count
    cdef size_t[::1] addresses

    def __init__(self, arrays):
        cdef const double[::1] column
        cdef Py_ssize_t i
        self.arrays = tuple(arrays)
        self.count = len(self.arrays)
        self.addresses = cnp.PyArray_EMPTY(1, [self.count], cnp.NPY_UINTP, False)
        for i, column in enumerate(self.arrays):
            self.addresses[i] = <size_t>&column[0]

    cdef inline double* column(self, Py_ssize_t i) noexcept nogil:
        return <double*>self.addresses[i]


cdef class Tally:
    """How to sum the estimates of a cell: a scale for each series, and two series for each pair."""

    cdef const double[:, ::1] scales
    cdef const Py_ssize_t[:, ::1] pairs

    def __init__(self, scales, pairs):
        self.scales, self.pairs = scales, pairs

    cdef void add_tile(
        self, Columns series, Py_ssize_t first, int count, double* sums
    ) noexcept nogil:
        cdef const Scale* scales = <const Scale*>&self.scales[0, 0]
        cdef Py_ssize_t i, a, b
        for i in range(self.scales.shape[0]):
            sum_series(series.column(i) + first, count, scales[i], sums)
            sums += SUMS
        for i in range(self.pairs.shape[0]):
            a, b = self.pairs[i, 0], self.pairs[i, 1]
            sum_pair(
                series.column(a) + first, series.column(b) + first, count, scales[a], scales[b],
                sums,
            )
            sums += SUMS

    def add(self, estimates, int width, double[:, ::1] sums):
        """Add a row for each series to `sums`, in tiles of `width` as a fused run does."""
        cdef Columns series = Columns(estimates)
        cdef Py_ssize_t tile, reps = estimates.shape[1]
        with nogil:
            for tile in range((reps + width - 1) // width):
                self.add_tile(series, tile * width, min(width, reps - tile * width), &sums[0, 0])

"""The distance from each of many short samples to its own fitted distribution, a lane each.

A sample beyond the range of these formulas gets NaN, and is left to the general ones in NumPy.
"""

from libc.string cimport memcpy

include "maths/vector.pxi"
include "maths/elementary.pxi"
include "maths/bulk.pxi"
include "maths/lanes.pxi"
include "maths/decay.pxi"
include "maths/wide.pxi"
include "maths/special.pxi"
include "order/network.pxi"
include "maths/probabilities.pxi"

cdef enum:
    MOST_VALUES = 1024

LONGEST = MOST_VALUES

ctypedef vec (*Statistic)(const vec* below, const vec* above, int n) noexcept nogil


cdef vec anderson_darling(const vec* below, const vec* above, int n) noexcept nogil:
    cdef vec product, total = vec(0.0), least = vec(1.0)
    cdef int i
    for i in range(n):
        product = below[i] * above[n - 1 - i]
        least = smaller(least, product)
        total = multiply_add(log_of_parts(split_normal(product)), 2.0 * i + 1.0, total)
    return select(least > 1e-290, -total / <double>n - <double>n, NAN)


cdef vec kolmogorov_smirnov(const vec* below, const vec* _above, int n) noexcept nogil:
    cdef vec most = vec(0.0)
    cdef double half = 0.5 / n
    cdef int i
    for i in range(n):
        most = larger(most, magnitude(below[i] - (2 * i + 1) * half))
    return most + half


cdef vec cramer_von_mises(const vec* below, const vec* _above, int n) noexcept nogil:
    cdef vec gap, total = vec(1.0 / (12.0 * n))
    cdef double half = 0.5 / n
    cdef int i
    for i in range(n):
        gap = below[i] - (2 * i + 1) * half
        total = multiply_add(gap, gap, total)
    return total


cdef dict STATISTICS = {
    "ad": <size_t>anderson_darling,
    "ks": <size_t>kolmogorov_smirnov,
    "cvm": <size_t>cramer_von_mises,
}


def measure(
    str statistic,
    str family,
    const double[:, ::1] x,
    const double[::1] first,
    const double[::1] last,
    double[::1] out,
):
    """Fill `out` for each row of x, of at most `LONGEST` values, given its two parameters."""
    cdef Statistic distance = <Statistic><size_t>STATISTICS[statistic]
    cdef Tails tails = <Tails><size_t>TAILS[family]
    cdef vec[MOST_VALUES + 1] below, above
    cdef vec a, b, found, check
    cdef Py_ssize_t row = 0
    cdef int i, lanes, n = x.shape[1]
    if not 0 < n <= MOST_VALUES:
        raise ValueError(f"a sample must have from 1 to {LONGEST} values")
    with nogil:
        while row < x.shape[0]:
            lanes = min(x.shape[0] - row, <Py_ssize_t>LANES)
            read_lanes(&x[row, 0], n, lanes, n, below)
            read_lanes(&first[row], 1, lanes, 1, &a)
            read_lanes(&last[row], 1, lanes, 1, &b)
            sort_rows(Sortable(&below[0], NULL), n)
            tails(below, above, n, a, b)
            # A NaN would be lost in a maximum or a logarithm.
            check = vec(0.0)
            for i in range(n):
                check = check + below[i]
            found = select(is_finite(check), distance(below, above, n), NAN)
            memcpy(&out[row], &found, lanes * sizeof(double))
            row += LANES

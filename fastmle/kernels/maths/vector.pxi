# Vectors of float64 lanes. `vec` is as wide as the instruction set being compiled for.
# One must be aligned: keep it on the stack, never in a class field or in memory from malloc.

from libc.math cimport INFINITY, NAN
from libc.stdint cimport int8_t, uint64_t

cdef extern from "vector.h" namespace "fastmle" nogil:
    enum:
        LANES
        SHORT_TABLE

    cdef cppclass mask:
        mask()
        mask operator&(mask)
        mask operator|(mask)
        mask operator~()

    cdef cppclass vec:
        vec()
        vec(double)
        vec& operator=(double)
        vec operator-()
        vec operator+(vec)
        vec operator+(double)
        vec operator-(vec)
        vec operator-(double)
        vec operator*(vec)
        vec operator*(double)
        vec operator/(vec)
        vec operator/(double)
        mask operator<(vec)
        mask operator<(double)
        mask operator<=(vec)
        mask operator<=(double)
        mask operator>(vec)
        mask operator>(double)
        mask operator>=(vec)
        mask operator>=(double)
        mask operator==(vec)
        mask operator==(double)
        mask operator!=(vec)
        mask operator!=(double)
        double get(size_t)

    vec operator+(double, vec)
    vec operator-(double, vec)
    vec operator*(double, vec)
    vec operator/(double, vec)

    cdef cppclass words:
        words()
        words(uint64_t)
        words operator+(words)
        words operator-(words)
        words operator&(words)
        words operator|(words)
        words operator^(words)
        words operator<<(int)
        words operator>>(int)

    mask every_lane()
    mask no_lane()
    bint rarely(mask)  # `any_of`, for a branch that the compiler is to keep out of the way
    vec select(mask, vec, vec)
    vec select(mask, vec, double)
    vec select(mask, double, vec)
    vec select(mask, double, double)
    vec add_where(mask, vec total, vec term)
    # These two may return either argument if one is NaN.
    vec smaller(vec, vec)
    vec smaller(vec, double)
    vec larger(vec, vec)
    vec larger(vec, double)
    vec multiply_add(vec, vec, vec)
    vec multiply_add(vec, vec, double)
    vec multiply_add(vec, double, vec)
    vec multiply_add(vec, double, double)
    vec fused(vec, vec, vec)
    vec floor(vec)
    vec fraction(vec)

    words to_words(vec)
    vec from_words(words)
    words rotate_24(words)
    vec top_twelve(words)
    vec times_power_of_two(vec, vec exponent)
    unsigned lane_bits(mask)
    int count_lanes(unsigned)
    vec bring_forward(vec, unsigned)
    vec load[T](const T*)
    void store(void*, vec)
    void store_bytes(int8_t*, vec)
    void store_floats(void*, vec)
    vec smaller_floats(vec, vec)
    vec larger_floats(vec, vec)
    vec in_register(vec)
    const char* in_register(const char*)
    vec lookup(const double*, words)
    vec lookup_short(const double*, words)
    void prefetch(const char*)
    void swap_blocks(vec*, vec*, int block)
    void transpose(vec*)

cdef extern from "vector.h" namespace "xsimd" nogil:
    bint any_of "xsimd::any"(mask)
    bint all_of "xsimd::all"(mask)
    vec magnitude "xsimd::abs"(vec)
    vec nearest "xsimd::nearbyint"(vec)
    double lane_sum "xsimd::reduce_add"(vec)
    vec sqrt(vec)


cdef inline mask is_finite(vec x) noexcept nogil:
    return magnitude(x) < INFINITY


cdef inline mask is_nan(vec x) noexcept nogil:
    return ~(x == x)


cdef inline mask differ(mask a, mask b) noexcept nogil:
    # Not the operator ^, which xsimd 13.0 computes as | on AVX-512.
    return (a | b) & ~(a & b)


cdef inline vec clamp(vec x, vec low, vec high) noexcept nogil:
    """Keep x within the bounds; NaN stays NaN."""
    return select(x < low, low, select(x > high, high, x))


cdef inline vec lane_numbers() noexcept nogil:
    cdef double[8] numbers = [0, 1, 2, 3, 4, 5, 6, 7]
    return load(&numbers[0])


cdef inline mask first_lanes(Py_ssize_t count) noexcept nogil:
    return lane_numbers() < <double>count


cdef inline void blend_vectors(mask where, const void* new, void* old, size_t size) noexcept nogil:
    """Overwrite some lanes of a struct that is all vectors."""
    cdef size_t k
    for k in range(size // sizeof(vec)):
        (<vec*>old)[k] = select(where, (<const vec*>new)[k], (<vec*>old)[k])

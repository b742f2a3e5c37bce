// The vector types and single operations that Cython cannot spell. Algorithms live in Cython.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include <xsimd/xsimd.hpp>

#define FASTMLE_INLINE static inline __attribute__((always_inline))

namespace fastmle {

using vec = xsimd::batch<double>;
using mask = vec::batch_bool_type;
using words = xsimd::batch<uint64_t>;
constexpr int LANES = vec::size;

// The compiler's own vectors convert and shuffle in fewer instructions than xsimd's.
template <class T> struct native { typedef T type __attribute__((vector_size(LANES * sizeof(T)))); };
using doubles = native<double>::type;
FASTMLE_INLINE doubles to_native(vec x) { return (doubles)vec::register_type(x); }
FASTMLE_INLINE vec from_native(doubles x) { return (vec::register_type)x; }

// Every extension that a build is compiled with. Unlike xsimd 13, the compiler also asks whether
// the operating system saves the wide registers.
#ifdef __x86_64__
#define FASTMLE_HAS(extension) __builtin_cpu_supports(extension)
#else
#define FASTMLE_HAS(extension) false
#endif
FASTMLE_INLINE bool runs_avx2() { return FASTMLE_HAS("avx2") && FASTMLE_HAS("fma"); }
FASTMLE_INLINE bool runs_avx512() {
    return runs_avx2() && FASTMLE_HAS("avx512f") && FASTMLE_HAS("avx512cd") &&
           FASTMLE_HAS("avx512dq") && FASTMLE_HAS("avx512bw") && FASTMLE_HAS("avx512vl");
}

FASTMLE_INLINE mask every_lane() { return mask(true); }
FASTMLE_INLINE mask no_lane() { return mask(false); }
FASTMLE_INLINE bool rarely(mask where) { return __builtin_expect(xsimd::any(where), false); }

// Not templates, so that a double converts to a vector in any position.
FASTMLE_INLINE vec select(mask where, vec yes, vec no) { return xsimd::select(where, yes, no); }
FASTMLE_INLINE vec add_where(mask where, vec total, vec term) {
#ifdef __AVX512F__
    return _mm512_mask_add_pd(total, where, total, term);  // GCC would add, then blend
#else
    return total + (term & xsimd::bitwise_cast(where));
#endif
}
FASTMLE_INLINE vec smaller(vec a, vec b) { return xsimd::min(a, b); }
FASTMLE_INLINE vec larger(vec a, vec b) { return xsimd::max(a, b); }
FASTMLE_INLINE vec multiply_add(vec a, vec b, vec c) { return xsimd::fma(a, b, c); }

// a * b + c with one rounding, also where the instruction set has no such operation.
FASTMLE_INLINE vec fused(vec a, vec b, vec c) {
#if defined(__FMA__) || defined(__aarch64__)
    return xsimd::fma(a, b, c);
#else
    return vec(std::fma(a.get(0), b.get(0), c.get(0)), std::fma(a.get(1), b.get(1), c.get(1)));
#endif
}

FASTMLE_INLINE vec floor(vec x) {
#if defined(__SSE4_1__) || defined(__aarch64__)
    return xsimd::floor(x);
#else
    vec whole = xsimd::nearbyint(x);  // xsimd would convert each lane to an integer
    return select(whole > x, whole - 1.0, whole);
#endif
}

// x less the nearest whole number; for an infinite x, 0 or NaN.
FASTMLE_INLINE vec fraction(vec x) {
#ifdef __AVX512DQ__
    return _mm512_reduce_pd(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
#else
    return x - xsimd::nearbyint(x);
#endif
}

FASTMLE_INLINE words to_words(vec x) { return xsimd::bitwise_cast<uint64_t>(x); }
FASTMLE_INLINE vec from_words(words x) { return xsimd::bitwise_cast<double>(x); }
FASTMLE_INLINE words rotate_24(words x) {
    auto bits = (native<uint64_t>::type)words::register_type(x);
    return (words::register_type)(bits << 24 | bits >> 40);
}

// The top 12 bits of each word, as a signed number.
FASTMLE_INLINE vec top_twelve(words x) {
#ifdef __AVX512DQ__
    return _mm512_cvtepi64_pd(_mm512_srai_epi64(x, 52));
#else
    return from_words(x >> 52 ^ to_words(vec(0x1p52 + 2048))) - (0x1p52 + 2048);
#endif
}

// x * 2^exponent for a whole exponent up to 2044 in size, rounded once if x is near 1.
FASTMLE_INLINE vec times_power_of_two(vec x, vec exponent) {
#ifdef __AVX512F__
    return _mm512_scalef_pd(x, exponent);
#else
    // Two steps reach the subnormals and the largest numbers.
    words biased = to_words(exponent + (0x1p52 + 2046)), half = biased >> 1;
    return x * from_words(half << 52) * from_words((biased - half) << 52);
#endif
}

FASTMLE_INLINE unsigned lane_bits(mask where) { return where.mask(); }
FASTMLE_INLINE void store(void *to, vec x) { x.store_unaligned(static_cast<double *>(to)); }
FASTMLE_INLINE void prefetch(const char *address) { __builtin_prefetch(address); }

// Without this, x86 compilers repeat a load at each use, which is slow across cache lines.
FASTMLE_INLINE vec in_register(vec x) {
#ifdef __AVX__
    asm("" : "+v"(x.data));
#endif
    return x;
}

// Without this, GCC gives each step of an unrolled loop a pointer of its own, and runs out.
FASTMLE_INLINE const char *in_register(const char *address) {
    asm("" : "+r"(address));
    return address;
}

FASTMLE_INLINE vec lookup(const double *table, words index) { return vec::gather(table, index); }

// As `lookup` for indices below SHORT_TABLE, a size that AVX-512 can hold in registers.
constexpr int SHORT_TABLE = 32;
FASTMLE_INLINE vec lookup_short(const double *table, words index) {
#ifdef __AVX512F__
    auto half = [&](const double *from) {
        return _mm512_permutex2var_pd(vec::load_unaligned(from), index, vec::load_unaligned(from + 8));
    };
    return _mm512_mask_blend_pd(_mm512_test_epi64_mask(index, words(16)), half(table), half(table + 16));
#else
    return lookup(table, index);
#endif
}

template <class Raw> FASTMLE_INLINE vec to_doubles(Raw raw) {
    return from_native(__builtin_convertvector(raw, doubles));
}
// GCC would convert these in halves, with five instructions for one.
#if defined(__AVX512F__)
FASTMLE_INLINE vec to_doubles(native<float>::type raw) { return _mm512_cvtps_pd((__m256)raw); }
FASTMLE_INLINE vec to_doubles(native<int32_t>::type raw) { return _mm512_cvtepi32_pd((__m256i)raw); }
#elif defined(__AVX__)
FASTMLE_INLINE vec to_doubles(native<float>::type raw) { return _mm256_cvtps_pd((__m128)raw); }
FASTMLE_INLINE vec to_doubles(native<int32_t>::type raw) { return _mm256_cvtepi32_pd((__m128i)raw); }
#endif

// GCC would widen small integers one lane at a time.
template <class T> FASTMLE_INLINE auto to_int32(typename native<T>::type raw) {
#ifdef __AVX2__
    __m128i bits{};
    std::memcpy(&bits, &raw, sizeof raw);
    constexpr bool is_signed = std::is_signed_v<T>;
    __m256i wide = sizeof(T) == 1 ? is_signed ? _mm256_cvtepi8_epi32(bits) : _mm256_cvtepu8_epi32(bits)
                                  : is_signed ? _mm256_cvtepi16_epi32(bits) : _mm256_cvtepu16_epi32(bits);
    native<int32_t>::type whole;
    std::memcpy(&whole, &wide, sizeof whole);
    return whole;
#else
    return __builtin_convertvector(raw, native<int32_t>::type);
#endif
}

// Read LANES neighbouring values of any type and alignment.
template <class T> FASTMLE_INLINE vec load(const T *from) {
    typename native<T>::type raw;
    std::memcpy(&raw, static_cast<const void *>(from), sizeof raw);
    if constexpr (sizeof(T) < 4) {
        return to_doubles(to_int32<T>(raw));
    } else if constexpr (sizeof(T) == 8 && std::is_integral_v<T>) {
        using batch = xsimd::batch<T>;
        return xsimd::batch_cast<double>(batch((typename batch::register_type)raw));
    } else {
        return to_doubles(raw);
    }
}

// Write LANES small whole numbers as a byte each.
FASTMLE_INLINE void store_bytes(int8_t *to, vec x) {
    auto whole = __builtin_convertvector(to_native(x), native<int32_t>::type);
    auto bytes = __builtin_convertvector(whole, native<int8_t>::type);
    std::memcpy(to, &bytes, sizeof bytes);
}

// A vector's bits as twice as many floats, for sorting.
FASTMLE_INLINE xsimd::batch<float> as_floats(vec x) { return xsimd::bitwise_cast<float>(x); }
FASTMLE_INLINE vec smaller_floats(vec a, vec b) {
    return xsimd::bitwise_cast<double>(xsimd::min(as_floats(a), as_floats(b)));
}
FASTMLE_INLINE vec larger_floats(vec a, vec b) {
    return xsimd::bitwise_cast<double>(xsimd::max(as_floats(a), as_floats(b)));
}
FASTMLE_INLINE void store_floats(void *to, vec x) {
    auto narrow = __builtin_convertvector(to_native(x), native<float>::type);
    std::memcpy(to, &narrow, sizeof narrow);
}

FASTMLE_INLINE int count_lanes(unsigned bits) {
    return LANES == 2 ? bits - (bits >> 1) : __builtin_popcount(bits);
}

// For each set of lanes, a byte a lane: the lanes of the set, and then the others.
constexpr auto SET_FIRST = [] {
    std::array<uint64_t, 1 << LANES> orders{};
    for (unsigned bits = 0; bits < orders.size(); ++bits)
        for (int i = 2 * LANES - 1; i >= 0; --i)
            if ((bits >> i % LANES & 1) == (i < LANES)) orders[bits] = orders[bits] << 8 | i % LANES;
    return orders;
}();

// Move the lanes in `bits` to the front. They keep their order, and so do the others.
FASTMLE_INLINE vec bring_forward(vec x, unsigned bits) {
#if defined(__AVX512F__)
    return _mm512_permutexvar_pd(_mm512_cvtepu8_epi64(_mm_cvtsi64_si128(SET_FIRST[bits])), x);
#elif defined(__AVX2__)
    __m256i low = _mm256_slli_epi64(_mm256_cvtepu8_epi64(_mm_cvtsi64_si128(SET_FIRST[bits])), 1);
    __m256i halves = _mm256_add_epi32(_mm256_shuffle_epi32(low, 0xa0), _mm256_set1_epi64x(1LL << 32));
    return _mm256_castps_pd(_mm256_permutevar8x32_ps(_mm256_castpd_ps(x), halves));
#else
    doubles lanes = to_native(x);
    vec swapped = from_native(__builtin_shufflevector(lanes, lanes, 1, 0));
    return select(vec(double(bits)) == 2.0, swapped, x);
#endif
}

// Swap the odd blocks of `a` with the even blocks of `b`.
template <int block, int... lane>
FASTMLE_INLINE void swap_blocks(vec &a, vec &b, std::integer_sequence<int, lane...>) {
    doubles x = to_native(a), y = to_native(b);
    a = from_native(__builtin_shufflevector(x, y, (lane & block ? LANES + lane - block : lane)...));
    b = from_native(__builtin_shufflevector(x, y, (lane & block ? LANES + lane : lane + block)...));
}

FASTMLE_INLINE void swap_blocks(vec *a, vec *b, int block) {
    auto lanes = std::make_integer_sequence<int, LANES>();
    if (block == 1) swap_blocks<1>(*a, *b, lanes);
    if constexpr (LANES > 2) if (block == 2) swap_blocks<2>(*a, *b, lanes);
    if constexpr (LANES > 4) if (block == 4) swap_blocks<4>(*a, *b, lanes);
}

template <int block = LANES / 2> FASTMLE_INLINE void transpose(vec *rows) {
#pragma GCC unroll 8
    for (int row = 0; row < LANES; ++row)
        if (!(row & block))
            swap_blocks<block>(rows[row], rows[row + block], std::make_integer_sequence<int, LANES>());
    if constexpr (block > 1) transpose<block / 2>(rows);
}

}  // namespace fastmle

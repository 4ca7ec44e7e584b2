/* The few things that C11 cannot say, in each compiler's words. */
#ifndef FV_COMPILER_H
#define FV_COMPILER_H

#include <stdint.h>

#if defined(__GNUC__)
#define FV_INLINE static inline __attribute__((always_inline))
#define FV_NOINLINE static __attribute__((noinline))
#define FV_PREFETCH(address) __builtin_prefetch(address)
#define FV_PREFETCH_FAR(address) __builtin_prefetch(address, 0, 2) /* to the second-level cache */
#define FV_PREFETCH_FOR_WRITE(address) __builtin_prefetch(address, 1, 3)
#else
#define FV_INLINE static inline
#define FV_NOINLINE static
#define FV_PREFETCH(address) ((void)(address))
#define FV_PREFETCH_FAR(address) ((void)(address))
#define FV_PREFETCH_FOR_WRITE(address) ((void)(address))
#endif

/* Arrays of vectors stay in registers only if the loops over them are unrolled in full. */
#if defined(__clang__)
#define FV_UNROLL _Pragma("clang loop unroll(full)")
#elif defined(__GNUC__)
#define FV_UNROLL _Pragma("GCC unroll 16")
#else
#define FV_UNROLL
#endif

/* GCC would unroll a short loop before it could make vectors of it. */
#if defined(__GNUC__) && !defined(__clang__)
#define FV_KEEP_LOOP _Pragma("GCC unroll 1")
#else
#define FV_KEEP_LOOP
#endif

#if defined(__GNUC__) && defined(__x86_64__)
#define FV_HAS_X86_KERNELS 1
#elif defined(__GNUC__) && defined(__aarch64__)
#define FV_HAS_NEON_KERNELS 1
#endif

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "fastvec's scanner and file formats need a little-endian processor"
#endif

#define FV_MIN(a, b) ((a) < (b) ? (a) : (b))
#define FV_MAX(a, b) ((a) > (b) ? (a) : (b))

/* `bits` must not be zero. */
FV_INLINE int fv_trailing_zeros(uint64_t bits) {
#if defined(__GNUC__)
    return __builtin_ctzll(bits);
#else
    int count = 0;
    for (; !(bits & 1); bits >>= 1) count++;
    return count;
#endif
}

FV_INLINE int fv_bit_length(uint32_t bits) {
#if defined(__GNUC__)
    return 63 - __builtin_clzll(2 * (uint64_t)bits + 1);
#else
    int count = 0;
    for (; bits; bits >>= 1) count++;
    return count;
#endif
}

#endif

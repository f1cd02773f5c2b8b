// A vector of floats as wide as the instruction set that this file is compiled for.
#pragma once
#include "../interface.h"

#if defined(__AVX2__)
#include <immintrin.h>
#endif

#define INLINE inline __attribute__((always_inline))
#define INLINED __attribute__((always_inline))

namespace {

#if defined(__AVX512F__)
constexpr int LANES = 16, REGISTERS = 32;
#elif defined(__AVX2__)
constexpr int LANES = 8, REGISTERS = 16;
#elif defined(__aarch64__)
constexpr int LANES = 4, REGISTERS = 32;
#else
constexpr int LANES = 4, REGISTERS = 16;
#endif

using Vector = float __attribute__((ext_vector_type(LANES)));
using Integers = int32_t __attribute__((ext_vector_type(LANES)));
using Bits = uint32_t __attribute__((ext_vector_type(LANES)));

constexpr float INFINITE = __builtin_inff();

INLINE Size smaller(Size a, Size b) { return a < b ? a : b; }
INLINE Size larger(Size a, Size b) { return a > b ? a : b; }
INLINE Size divideUp(Size a, Size b) { return (a + b - 1) / b; }

// Both give `b` when either is NaN.
INLINE Vector minimum(Vector a, Vector b) { return a < b ? a : b; }
INLINE Vector maximum(Vector a, Vector b) { return a > b ? a : b; }
INLINE Vector absolute(Vector x) { return __builtin_elementwise_abs(x); }
INLINE Vector squareRoot(Vector x) { return __builtin_elementwise_sqrt(x); }

// WebAssembly cannot switch denormals off, and small probabilities and the moments of rarely used rows near them.
INLINE Vector flushed(Vector x) {
#if defined(__wasm__)
  return absolute(x) < 1e-30f ? 0.f : x;
#else
  return x;
#endif
}

template <class, int... I>
struct Shuffles {
  static INLINE Integers numbers() { return Integers{I...}; }
  // a₀ b₀ a₁ b₁ …, starting at lane FROM.
  template <int FROM>
  static INLINE Vector interleave(Vector a, Vector b) {
    return __builtin_shufflevector(a, b, (FROM + I / 2 + I % 2 * LANES)...);
  }
  // Lane i trades places with lane i xor DISTANCE.
  template <int DISTANCE>
  static INLINE Vector exchange(Vector x) {
    return __builtin_shufflevector(x, x, (I ^ DISTANCE)...);
  }
};
using Lanes = __make_integer_seq<Shuffles, int, LANES>;

template <int DISTANCE = LANES / 2, class Combine>
INLINE float fold(Vector x, Combine combine) {
  if constexpr (DISTANCE == 0)
    return x[0];
  else
    return fold<DISTANCE / 2>(combine(x, Lanes::exchange<DISTANCE>(x)), combine);
}
INLINE float total(Vector x) {
  return fold(x, [](Vector a, Vector b) { return a + b; });
}

INLINE void transpose(Vector (&rows)[LANES]) {
#pragma unroll
  for (int round = 1; round < LANES; round *= 2) {
    Vector mixed[LANES];
#pragma unroll
    for (int i = 0; i < LANES / 2; i++) {
      mixed[2 * i] = Lanes::interleave<0>(rows[i], rows[i + LANES / 2]);
      mixed[2 * i + 1] = Lanes::interleave<LANES / 2>(rows[i], rows[i + LANES / 2]);
    }
#pragma unroll
    for (int i = 0; i < LANES; i++) rows[i] = mixed[i];
  }
}

// The first `lanes` floats, followed by zeros. Memory beyond them is not touched.
INLINE Vector load(const float* from, int lanes = LANES) {
  Vector x = 0;
  if (lanes >= LANES) return __builtin_memcpy(&x, from, sizeof x), x;
#if defined(__AVX512F__)
  return _mm512_maskz_loadu_ps((1u << lanes) - 1, from);
#elif defined(__AVX2__)
  return _mm256_maskload_ps(from, (__m256i)(Lanes::numbers() < lanes));
#else
  for (int i = 0; i < LANES - 1; i++) x[i] = i < lanes ? from[i] : 0;
  return x;
#endif
}

INLINE void store(float* to, Vector x, int lanes = LANES) {
  if (lanes >= LANES) return (void)__builtin_memcpy(to, &x, sizeof x);
#if defined(__AVX512F__)
  _mm512_mask_storeu_ps(to, (1u << lanes) - 1, x);
#elif defined(__AVX2__)
  _mm256_maskstore_ps(to, (__m256i)(Lanes::numbers() < lanes), x);
#else
  for (int i = 0; i < LANES - 1; i++)
    if (i < lanes) to[i] = x[i];
#endif
}

// The first `lanes` lanes of x, followed by `filler`.
INLINE Vector padded(Vector x, int lanes, float filler = 0) {
  return lanes >= LANES ? x : Lanes::numbers() < lanes ? x : Vector(filler);
}

// Calls body(position, lanes) over [begin, end): whole vectors first, then what is left.
template <class Body>
INLINE void forVectors(Size begin, Size end, Body body) {
  Size position = begin;
  for (; position + LANES <= end; position += LANES) body(position, LANES);
  if (position < end) body(position, int(end - position) & (LANES - 1));
}

INLINE float dot(const float* a, const float* b, Size length) {
  Vector sum = 0;
  forVectors(0, length, [&](Size i, int lanes) INLINED { sum += load(a + i, lanes) * load(b + i, lanes); });
  return total(sum);
}

}  // namespace

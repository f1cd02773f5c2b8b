// How the operands of a product are laid out for its inner loop, which multiplies words of 32 bits.
// A word is one float or, in the bfloat16 build, two neighbours along the depth of the product, each rounded to 8 bits
// of precision. Sums are floats in both.
#pragma once
#include "simd.h"

namespace {

// A matrix, or its transpose.
struct Strided {
  const float* data;
  Size rowStep, columnStep;
  Strided from(Size row, Size column) const {
    return {data + row * rowStep + column * columnStep, rowStep, columnStep};
  }
  Strided transposed() const { return {data, columnStep, rowStep}; }
};

#if defined(__AVX512BF16__)
constexpr int PER_WORD = 2;

INLINE Vector multiplyAdd(Vector sums, Vector a, Vector b) { return _mm512_dpbf16_ps(sums, (__m512bh)a, (__m512bh)b); }

// The words of the first `count` floats, and zeros after them.
INLINE Vector wordsAlong(const float* from, int count = PER_WORD * LANES) {
  return (Vector)_mm512_cvtne2ps_pbh(count > LANES ? load(from + LANES, count - LANES) : 0, load(from, count));
}

// Words that pair each float with the one `step` further on, or with zero if there are no more `rows`.
INLINE Vector wordsAcross(const float* from, Size step, Size rows, int lanes) {
  __m512bh halves = _mm512_cvtne2ps_pbh(rows > 1 ? load(from + step, lanes) : 0, load(from, lanes));
  return (Vector)_mm512_permutexvar_epi16((__m512i)(Lanes::numbers() * 0x10001 + (LANES << 16)), (__m512i)halves);
}

// Undoes `wordsAlong`: the vector numbered `index`.
INLINE Vector floatsOf(const float* words, int index) {
  return (Vector)((Bits)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i*)words + index)) << 16);
}
#else
constexpr int PER_WORD = 1;

INLINE Vector multiplyAdd(Vector sums, Vector a, Vector b) { return sums + a * b; }
INLINE Vector wordsAlong(const float* from, int count = LANES) { return load(from, count); }
INLINE Vector wordsAcross(const float* from, Size, Size, int lanes) { return load(from, lanes); }
INLINE Vector floatsOf(const float* words, int index) { return load(words + index * LANES); }
#endif

// Calls body(position, floats) for each run of `length` floats that fills a vector of words, then for what is left.
template <class Body>
INLINE void forWords(Size length, Body body) {
  constexpr int FLOATS = PER_WORD * LANES;
  Size position = 0;
  for (; position + FLOATS <= length; position += FLOATS) body(position, FLOATS);
  if (position < length) body(position, int(length - position) & (FLOATS - 1));
}

// Turns a row into words, zero up to a whole vector.
INLINE void packRow(float* to, const float* from, Size length) {
  forWords(length, [&](Size i, int floats) INLINED { store(to + i / PER_WORD, wordsAlong(from + i, floats)); });
}

// Turns [depth, columns], contiguous in either direction, into rows of `step` words, zero up to a whole vector.
void pack(float* to, Size step, Strided from, Size depth, Size columns) {
  if (from.columnStep == 1) {
    for (Size k = 0; k < depth; k += PER_WORD, to += step) {
      const float* source = from.from(k, 0).data;
      forVectors(0, columns, [&](Size i, int lanes) INLINED {
        store(to + i, wordsAcross(source + i, from.rowStep, depth - k, lanes));
      });
    }
    return;
  }
  forVectors(0, columns, [&](Size column, int width) INLINED {
    forWords(depth, [&](Size k, int floats) INLINED {
      Vector square[LANES];
#pragma unroll
      for (int i = 0; i < LANES; i++) square[i] = i < width ? wordsAlong(from.from(k, column + i).data, floats) : 0;
      transpose(square);
#pragma unroll
      for (int i = 0; i < LANES; i++)
        if (i * PER_WORD < floats) store(to + (k / PER_WORD + i) * step + column, square[i]);
    });
  });
}

}  // namespace

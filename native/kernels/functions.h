// Elementary functions on vectors, good to a few units in the last place. NaN goes in and comes out.
#pragma once
#include "simd.h"

namespace {

// eˣ = power·(1 + fraction), where power is the power of two nearest to it.
struct Exponential {
  Vector power, fraction;
};

INLINE Exponential splitExponential(Vector x) {
  constexpr float ROUNDER = 0x1.8p23f + 127;  // adding it leaves the biased exponent in the low bits
  constexpr float LN2_HIGH = 0.693359375f, LN2_LOW = -2.12194440e-4f;
  Vector rounded = x * 1.44269504f + ROUNDER, n = rounded - ROUNDER;
  Vector r = x - n * LN2_HIGH - n * LN2_LOW;
  Vector series = 1 / 2.f + r * (1 / 6.f + r * (1 / 24.f + r * (1 / 120.f + r * (1 / 720.f))));
  return {(Vector)((Bits)rounded << 23), r + r * r * series};
}

// Gives 0 below e⁻⁷⁰, well before products of the result would become denormal.
INLINE Vector expOfNegative(Vector x) {
  auto [power, fraction] = splitExponential(x);
  return x < -70.f ? 0.f : power + power * fraction;
}

INLINE Vector exponential(Vector x) { return x > 88.3f ? INFINITE : expOfNegative(x); }

// ln((1 + s)/(1 − s)) = 2 artanh s, for |s| ≤ 1/3.
INLINE Vector logOfRatio(Vector s) {
  Vector z = s * s;
  return s * (2.f + z * (2 / 3.f + z * (2 / 5.f + z * (2 / 7.f + z * (2 / 9.f + z * (2 / 11.f + z * (2 / 13.f)))))));
}

INLINE Vector logarithm(Vector x) {
  constexpr int32_t ROOT_OF_HALF = 0x3f3504f3;
  Integers exponent = (Integers)((Bits)x - ROOT_OF_HALF) >> 23;
  Vector mantissa = (Vector)((Bits)x - ((Bits)exponent << 23));  // in [√½, √2)
  Vector y = __builtin_convertvector(exponent, Vector) * 0.693147181f + logOfRatio((mantissa - 1.f) / (mantissa + 1.f));
  y = x == INFINITE ? x : y;
  return x > 0.f ? y : x == 0.f ? Vector(-INFINITE) : Vector(__builtin_nanf(""));
}

INLINE Vector sigmoid(Vector x) { return 1.f / (1.f + expOfNegative(minimum(80.f, -x))); }

// From e²ˣ − 1, which keeps its precision near 0.
INLINE Vector hyperbolicTangent(Vector x) {
  auto [power, fraction] = splitExponential(2.f * maximum(-10.f, minimum(10.f, x)));
  Vector grown = power * fraction + (power - 1.f);
  return grown / (grown + 2.f);
}

INLINE Vector softplus(Vector x) {
  Vector small = expOfNegative(-absolute(x));
  return maximum(0.f, x) + logOfRatio(small / (2.f + small));
}

INLINE Vector normalDensity(Vector x) { return 0.398942280f * expOfNegative(-0.5f * x * x); }

// Abramowitz and Stegun, formula 26.2.17: the error is below 7.5e-8.
INLINE Vector normalDistribution(Vector x) {
  Vector t = 1.f / (1.f + 0.2316419f * absolute(x));
  Vector series = 0.319381530f + t * (-0.356563782f + t * (1.781477937f + t * (-1.821255978f + t * 1.330274429f)));
  Vector tail = normalDensity(x) * t * series;
  return x < 0.f ? tail : 1.f - tail;
}

}  // namespace

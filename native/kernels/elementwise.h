// Kernels in which each element is computed on its own. An output may be one of the inputs.
#pragma once
#include "arguments.h"
#include "functions.h"
#include "parallel.h"

namespace {

// In the order of `Unary` and `Binary` in src/compute/backends/kernels.ts.
enum Unary { RELU, LEAKY_RELU, TANH, SIGMOID, GELU, EXP, LOG, SOFTPLUS, ABS, RSQRT };
enum Binary { ADD, SUBTRACT, MULTIPLY, DIVIDE };

// Calls use(f, f′), where f′ takes the input x and the output y.
template <class Use>
Error withUnary(Size function, Use use) {
#define FUNCTION(name, value, slope)                                                                                   \
  case name:                                                                                                           \
    use([](Vector x) INLINED -> Vector { return value; }, [](Vector x, Vector y) INLINED -> Vector { return slope; }); \
    return nullptr
  switch (function) {
    FUNCTION(RELU, maximum(0.f, x), y > 0.f ? Vector(1) : 0.f);
    FUNCTION(LEAKY_RELU, maximum(0.01f * x, x), y > 0.f ? Vector(1) : 0.01f);
    FUNCTION(TANH, hyperbolicTangent(x), 1.f - y * y);
    FUNCTION(SIGMOID, sigmoid(x), y * (1.f - y));
    FUNCTION(GELU, x * normalDistribution(x), normalDistribution(x) + x * normalDensity(x));
    FUNCTION(EXP, exponential(x), y);
    FUNCTION(LOG, logarithm(x), 1.f / x);
    FUNCTION(SOFTPLUS, softplus(x), sigmoid(x));
    FUNCTION(ABS, absolute(x), x > 0.f ? Vector(1) : x < 0.f ? Vector(-1) : 0.f);
    FUNCTION(RSQRT, 1.f / squareRoot(x), -0.5f * y * y * y);
  }
#undef FUNCTION
  return "no such function";
}

Error unary(Team& team, Size function, Out y, In x) {
  REQUIRE(sameShape(y, x));
  return withUnary(function, [&](auto value, auto) {
    parallelVectors(team, x.size(),
                    [=](Size i, int lanes) INLINED { store(y.data + i, value(load(x.data + i, lanes)), lanes); });
  });
}

Error unaryGradient(Team& team, Size function, Out gradient, In x, In y) {
  REQUIRE(sameShape(gradient, x, y));
  return withUnary(function, [&](auto, auto slope) {
    parallelVectors(team, x.size(), [=](Size i, int lanes) INLINED {
      store(gradient.data + i, load(gradient.data + i, lanes) * slope(load(x.data + i, lanes), load(y.data + i, lanes)),
            lanes);
    });
  });
}

bool broadcastsTo(In x, Out out) {
  return (x.rows == out.rows || x.rows == 1) && (x.columns == out.columns || x.columns == 1);
}

template <class Operation>
void broadcast(Team& team, Out out, In a, In b, Operation operation) {
  auto flat = [&](In x) { return x.size() == 1 || sameShape(x, out); };
  if (flat(a) && flat(b)) {
    auto read = [](In x, Size i, int lanes)
                    INLINED { return x.size() == 1 ? Vector(*x.data) : load(x.data + i, lanes); };
    return parallelVectors(team, out.size(), [=](Size i, int lanes) INLINED {
      store(out.data + i, operation(read(a, i, lanes), read(b, i, lanes)), lanes);
    });
  }
  parallelRows(team, out.rows, out.size(), [=](Size row) {
    const float *left = a[a.rows == 1 ? 0 : row], *right = b[b.rows == 1 ? 0 : row];
    forVectors(0, out.columns, [&](Size i, int lanes) INLINED {
      Vector x = a.columns == 1 ? Vector(*left) : load(left + i, lanes);
      Vector y = b.columns == 1 ? Vector(*right) : load(right + i, lanes);
      store(out[row] + i, operation(x, y), lanes);
    });
  });
}

Error binary(Team& team, Size operation, Out out, In a, In b) {
  REQUIRE(broadcastsTo(a, out) && broadcastsTo(b, out));
  REQUIRE(operation <= DIVIDE);
  if (operation == ADD) broadcast(team, out, a, b, [](Vector x, Vector y) { return x + y; });
  if (operation == SUBTRACT) broadcast(team, out, a, b, [](Vector x, Vector y) { return x - y; });
  if (operation == MULTIPLY) broadcast(team, out, a, b, [](Vector x, Vector y) { return x * y; });
  if (operation == DIVIDE) broadcast(team, out, a, b, [](Vector x, Vector y) { return x / y; });
  return nullptr;
}

// The mask is a hash of the seed and the position, so the backward pass recomputes it.
Error dropout(Team& team, Out y, In x, float rate, Size seed) {
  REQUIRE(sameShape(y, x));
  REQUIRE(rate >= 0 && rate < 1);
  const int32_t threshold = rate * 0x1p24f;
  const float scale = 1 / (1 - rate);
  parallelVectors(team, x.size(), [=](Size i, int lanes) INLINED {
    Bits hash = ((Bits)Lanes::numbers() + uint32_t(i)) * 0x9e3779b1u + uint32_t(seed);
    hash = (hash ^ hash >> 16) * 0x85ebca6bu;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35u;
    store(y.data + i, (Integers)(hash >> 8) >= threshold ? load(x.data + i, lanes) * scale : 0.f, lanes);
  });
  return nullptr;
}

Error copyColumns(Team& team, Out to, Size toColumn, In from, Size fromColumn, Size count) {
  REQUIRE(to.rows == from.rows && toColumn + count <= to.columns && fromColumn + count <= from.columns);
  parallelRows(team, to.rows, to.rows * count, [=](Size row) {
    forVectors(0, count, [&](Size i, int lanes) INLINED {
      store(to[row] + toColumn + i, load(from[row] + fromColumn + i, lanes), lanes);
    });
  });
  return nullptr;
}

Error transposed(Team& team, Out y, In x) {
  REQUIRE(y.is(x.columns, x.rows));
  parallelRanges(team, y.rows, y.size(), [=](Size begin, Size end) {
    forVectors(0, y.columns, [&](Size column, int lanes) {
      for (Size row = begin; row < end; row++) {
        for (Size i = column; i < column + lanes; i++) y[row][i] = x[i][row];
      }
    });
  });
  return nullptr;
}

Error adam(Team& team, Out weights, Out mean, Out square, In gradient, float gradientScale, float decay, float meanRate,
           float squareRate, float stepSize, float epsilon) {
  REQUIRE(sameShape(weights, mean, square, gradient));
  parallelVectors(team, weights.size(), [=](Size i, int lanes) INLINED {
    Vector w = load(weights.data + i, lanes), m = load(mean.data + i, lanes), v = load(square.data + i, lanes);
    Vector g = gradientScale * load(gradient.data + i, lanes) + decay * w;
    m = flushed(m + meanRate * (g - m));
    v = flushed(v + squareRate * (g * g - v));
    store(mean.data + i, m, lanes);
    store(square.data + i, v, lanes);
    store(weights.data + i, flushed(w - stepSize * m / (squareRoot(v) + epsilon)), lanes);
  });
  return nullptr;
}

}  // namespace

// Softmax over groups of consecutive elements, and standardisation of rows.
#pragma once
#include "arguments.h"
#include "functions.h"
#include "parallel.h"

namespace {

Error softmax(Team& team, Out y, Out logSums, In x, Indices start) {
  REQUIRE(sameShape(y, x) && start.divides(x.size(), logSums.size()));
  parallelRows(team, logSums.size(), 2 * x.size(), [=](Size group) {
    const Size begin = start[group], end = start[group + 1];
    Vector peaks = -INFINITE, sums = 0;
    forVectors(begin, end, [&](Size i, int lanes) INLINED {
      peaks = maximum(peaks, padded(load(x.data + i, lanes), lanes, -INFINITE));
    });
    const float peak = fold(peaks, maximum);
    forVectors(begin, end, [&](Size i, int lanes) INLINED {
      Vector weights = padded(expOfNegative(load(x.data + i, lanes) - peak), lanes);
      sums += weights;
      store(y.data + i, weights, lanes);
    });
    const float sum = total(sums), scale = 1 / sum;
    forVectors(begin, end,
               [&](Size i, int lanes) INLINED { store(y.data + i, scale * load(y.data + i, lanes), lanes); });
    logSums.data[group] = peak + logarithm(sum)[0];
  });
  return nullptr;
}

Error softmaxGradient(Team& team, Out gradient, In y, Indices start) {
  REQUIRE(sameShape(gradient, y) && start.size > 0 && start.divides(y.size(), start.size - 1));
  parallelRows(team, start.size - 1, y.size(), [=](Size group) {
    const Size begin = start[group], end = start[group + 1];
    const float mean = dot(gradient.data + begin, y.data + begin, end - begin);
    forVectors(begin, end, [&](Size i, int lanes) INLINED {
      store(gradient.data + i, load(y.data + i, lanes) * (load(gradient.data + i, lanes) - mean), lanes);
    });
  });
  return nullptr;
}

INLINE float meanOf(const float* values, Size length) {
  Vector sum = 0;
  forVectors(0, length, [&](Size i, int lanes) INLINED { sum += load(values + i, lanes); });
  return total(sum) / length;
}

Error standardize(Team& team, Out y, Out scales, In x, float epsilon) {
  REQUIRE(sameShape(y, x) && scales.size() == x.rows);
  parallelRows(team, x.rows, 2 * x.size(), [=](Size row) {
    const float mean = meanOf(x[row], x.columns);
    Vector squares = 0;
    forVectors(0, x.columns, [&](Size i, int lanes) INLINED {
      Vector centred = padded(load(x[row] + i, lanes) - mean, lanes);
      squares += centred * centred;
    });
    const float scale = scales.data[row] = 1 / __builtin_sqrtf(total(squares) / x.columns + epsilon);
    forVectors(0, x.columns,
               [&](Size i, int lanes) INLINED { store(y[row] + i, scale * (load(x[row] + i, lanes) - mean), lanes); });
  });
  return nullptr;
}

Error standardizeGradient(Team& team, Out gradient, In y, In scales) {
  REQUIRE(sameShape(gradient, y) && scales.size() == y.rows);
  parallelRows(team, y.rows, 2 * y.size(), [=](Size row) {
    float* g = gradient[row];
    const float mean = meanOf(g, y.columns), along = dot(g, y[row], y.columns) / y.columns;
    forVectors(0, y.columns, [&](Size i, int lanes) INLINED {
      store(g + i, scales.data[row] * (load(g + i, lanes) - mean - along * load(y[row] + i, lanes)), lanes);
    });
  });
  return nullptr;
}

}  // namespace

// One step of a GRU and of an LSTM, after their matrix products. The backward passes recompute the gates.
#pragma once
#include "arguments.h"
#include "functions.h"
#include "parallel.h"

namespace {

// One vector's worth of a cell's units. A row holds its gates side by side, each `width` wide.
struct Units {
  Size row, column, width;
  int lanes;
  template <class Number>
  INLINE Vector get(Matrix<Number> x, int gate = 0) const {
    return load(x[row] + gate * width + column, lanes);
  }
  INLINE void set(Out x, int gate, Vector value) const { store(x[row] + gate * width + column, value, lanes); }
};

template <class Body>
void forUnits(Team& team, In state, const Body& body) {
  parallelRows(team, state.rows, 8 * state.size(), [=](Size row) {
    forVectors(0, state.columns,
               [&](Size column, int lanes) INLINED { body(Units{row, column, state.columns, lanes}); });
  });
}

struct GruGates {
  Vector reset, keep, candidate;
  INLINE GruGates(Units at, In input, In hidden)
      : reset(sigmoid(at.get(input, 0) + at.get(hidden, 0))),
        keep(sigmoid(at.get(input, 1) + at.get(hidden, 1))),
        candidate(hyperbolicTangent(at.get(input, 2) + reset * at.get(hidden, 2))) {}
};

Error gru(Team& team, Out next, In input, In hidden, In state) {
  REQUIRE(sameShape(next, state) && sameShape(input, hidden) && input.is(state.rows, 3 * state.columns));
  forUnits(team, state, [=](Units at) INLINED {
    auto [reset, keep, candidate] = GruGates(at, input, hidden);
    at.set(next, 0, candidate + keep * (at.get(state) - candidate));
  });
  return nullptr;
}

Error gruGradient(Team& team, Out gradient, Out ofInput, Out ofHidden, In input, In hidden, In state) {
  REQUIRE(sameShape(gradient, state) && sameShape(input, hidden, ofInput, ofHidden));
  REQUIRE(input.is(state.rows, 3 * state.columns));
  forUnits(team, state, [=](Units at) INLINED {
    auto [reset, keep, candidate] = GruGates(at, input, hidden);
    Vector g = at.get(gradient);
    Vector ofCandidate = g * (1.f - keep) * (1.f - candidate * candidate);
    Vector ofKeep = g * (at.get(state) - candidate) * keep * (1.f - keep);
    Vector ofReset = ofCandidate * at.get(hidden, 2) * reset * (1.f - reset);
    at.set(ofInput, 0, ofReset), at.set(ofHidden, 0, ofReset);
    at.set(ofInput, 1, ofKeep), at.set(ofHidden, 1, ofKeep);
    at.set(ofInput, 2, ofCandidate), at.set(ofHidden, 2, ofCandidate * reset);
    at.set(gradient, 0, g * keep);
  });
  return nullptr;
}

struct LstmGates {
  Vector input, forget, candidate, output, memory;
  INLINE LstmGates(Units at, In gates, In cell)
      : input(sigmoid(at.get(gates, 0))),
        forget(sigmoid(at.get(gates, 1))),
        candidate(hyperbolicTangent(at.get(gates, 2))),
        output(sigmoid(at.get(gates, 3))),
        memory(forget * at.get(cell) + input * candidate) {}
};

Error lstm(Team& team, Out next, In gates, In cell) {
  REQUIRE(gates.is(cell.rows, 4 * cell.columns) && next.is(cell.rows, 2 * cell.columns));
  forUnits(team, cell, [=](Units at) INLINED {
    LstmGates now(at, gates, cell);
    at.set(next, 0, now.output * hyperbolicTangent(now.memory));
    at.set(next, 1, now.memory);
  });
  return nullptr;
}

Error lstmGradient(Team& team, Out ofGates, Out ofCell, In gradient, In gates, In cell) {
  REQUIRE(sameShape(ofGates, gates) && sameShape(ofCell, cell));
  REQUIRE(gates.is(cell.rows, 4 * cell.columns) && gradient.is(cell.rows, 2 * cell.columns));
  forUnits(team, cell, [=](Units at) INLINED {
    auto [input, forget, candidate, output, memory] = LstmGates(at, gates, cell);
    Vector shown = hyperbolicTangent(memory), g = at.get(gradient, 0);
    Vector ofMemory = at.get(gradient, 1) + g * output * (1.f - shown * shown);
    at.set(ofGates, 0, ofMemory * candidate * input * (1.f - input));
    at.set(ofGates, 1, ofMemory * at.get(cell) * forget * (1.f - forget));
    at.set(ofGates, 2, ofMemory * input * (1.f - candidate * candidate));
    at.set(ofGates, 3, g * shown * output * (1.f - output));
    at.set(ofCell, 0, ofMemory * forget);
  });
  return nullptr;
}

}  // namespace

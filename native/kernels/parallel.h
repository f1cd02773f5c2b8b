// Spreading work over threads. No kernel lets the number of threads change the order of a sum.
#pragma once
#include "simd.h"

namespace {

// Handing another thread fewer floats than this to pass over costs more than it saves.
constexpr Size TASK_FLOATS = 1 << 14;

template <class Body>
void parallelTasks(Team& team, Size count, const Body& body) {
  if (count == 1 || team.threads == 1) {
    for (Size index = 0; index < count; index++) body(index);
  } else {
    team.run(team, count, [](const void* context, Size index) { (*static_cast<const Body*>(context))(index); }, &body);
  }
}

// Calls body(begin, end) on ranges that cover [0, count), where `floats` is the work of them all.
template <class Body>
void parallelRanges(Team& team, Size count, Size floats, const Body& body) {
  if (count == 0) return;
  Size tasks = smaller(larger(floats / TASK_FLOATS, 1), 8 * team.threads);
  Size step = divideUp(count, tasks);
  if (step > LANES) step = divideUp(step, LANES) * LANES;
  parallelTasks(team, divideUp(count, step), [&](Size task) { body(task * step, smaller(count, (task + 1) * step)); });
}

// The two below work on a copy of `body`. Stores cannot alias it, so what it captured stays in registers.

// Calls body(row) for every row.
template <class Body>
void parallelRows(Team& team, Size rows, Size floats, const Body& body) {
  parallelRanges(team, rows, floats, [&](Size begin, Size end) {
    Body local = body;
    for (Size row = begin; row < end; row++) local(row);
  });
}

// Calls body(position, lanes) for every vector of an array.
template <class Body>
void parallelVectors(Team& team, Size length, const Body& body) {
  parallelRanges(team, length, length, [&](Size begin, Size end) { forVectors(begin, end, body); });
}

}  // namespace

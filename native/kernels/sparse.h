// Products with a sparse matrix. Its row r has the entries start[r] … start[r + 1]), or entry r alone if `start` is
// empty. Entry e lies in column members[e] and is weights[e], or 1 if `weights` is empty.
#pragma once
#include "arguments.h"
#include "parallel.h"

namespace {

struct Sparse {
  Indices start, members;
  In weights;
  Size begin(Size row) const { return start.size ? start[row] : row; }
  float weight(Size entry) const { return weights.size() ? weights.data[entry] : 1; }
  Size work(Size columns) const { return members.size * larger(columns, LANES); }

  Error check(Size rows, Size columns) const {
    REQUIRE(start.size ? start.divides(members.size, rows) : members.size == rows);
    REQUIRE(weights.size() == 0 || weights.size() == members.size);
    return members.allBelow(columns) ? nullptr : "an index is out of range";
  }
};

// Calls body.operator()<VECTORS>(column, lanes of each) on strips of a row that are narrow enough for registers.
template <class Body>
INLINE void forStrips(Size columns, Body body) {
  Size column = 0;
  for (; column + 4 * LANES <= columns; column += 4 * LANES) body.template operator()<4>(column, LANES);
  if (column + 2 * LANES <= columns) body.template operator()<2>(column, LANES), column += 2 * LANES;
  forVectors(column, columns, [&](Size rest, int lanes) INLINED { body.template operator()<1>(rest, lanes); });
}

// out = sparse·table
Error gather(Team& team, Out out, In table, Indices start, Indices members, In weights) {
  const Sparse sparse = {start, members, weights};
  REQUIRE(out.columns == table.columns);
  if (Error error = sparse.check(out.rows, table.rows)) return error;
  parallelRows(team, out.rows, sparse.work(table.columns), [=](Size row) {
    const Size begin = sparse.begin(row), end = sparse.begin(row + 1);
    if (table.columns == 1) {
      float sum = 0;
      for (Size entry = begin; entry < end; entry++) sum += sparse.weight(entry) * table.data[members[entry]];
      return void(out.data[row] = sum);
    }
    forStrips(table.columns, [&]<int VECTORS>(Size column, int lanes) INLINED {
      Vector sums[VECTORS] = {};
      for (Size entry = begin; entry < end; entry++) {
        const float* source = table[members[entry]] + column;
        for (int v = 0; v < VECTORS; v++) sums[v] += sparse.weight(entry) * load(source + v * LANES, lanes);
      }
      for (int v = 0; v < VECTORS; v++) store(out[row] + column + v * LANES, sums[v], lanes);
    });
  });
  return nullptr;
}

// table += sparseᵀ·x. Each thread goes through all entries, and adds those that fall into its own rows of the table.
Error scatter(Team& team, Out table, In x, Indices start, Indices members, In weights) {
  const Sparse sparse = {start, members, weights};
  REQUIRE(x.columns == table.columns);
  if (Error error = sparse.check(x.rows, table.rows)) return error;
  if (table.columns == 1) {
    for (Size row = 0; row < x.rows; row++) {
      for (Size e = sparse.begin(row); e < sparse.begin(row + 1); e++)
        table.data[members[e]] += sparse.weight(e) * x.data[row];
    }
    return nullptr;
  }
  const Size shares = smaller(team.threads, larger(members.size * table.columns / (4 * TASK_FLOATS), 1));
  parallelRows(team, shares, shares * TASK_FLOATS, [=](Size share) {
    const Size first = table.rows * share / shares, last = table.rows * (share + 1) / shares;
    for (Size row = 0; row < x.rows; row++) {
      const Size begin = sparse.begin(row), end = sparse.begin(row + 1);
      forStrips(table.columns, [&]<int VECTORS>(Size column, int lanes) INLINED {
        Vector source[VECTORS];
        for (int v = 0; v < VECTORS; v++) source[v] = load(x[row] + column + v * LANES, lanes);
        for (Size entry = begin; entry < end; entry++) {
          if (members[entry] < first || members[entry] >= last) continue;
          float *target = table[members[entry]] + column, weight = sparse.weight(entry);
          for (int v = 0; v < VECTORS; v++, target += LANES)
            store(target, load(target, lanes) + weight * source[v], lanes);
        }
      });
    }
  });
  return nullptr;
}

// out = the elements of x·tableᵀ at the entries.
Error pairDots(Team& team, Out out, In x, In table, Indices start, Indices members) {
  const Sparse sparse = {start, members, {}};
  REQUIRE(x.columns == table.columns && out.size() == members.size);
  if (Error error = sparse.check(x.rows, table.rows)) return error;
  parallelRows(team, x.rows, sparse.work(table.columns), [=](Size row) {
    for (Size entry = sparse.begin(row), end = sparse.begin(row + 1); entry < end; entry++) {
      out.data[entry] = dot(x[row], table[members[entry]], x.columns);
    }
  });
  return nullptr;
}

Error gatherMax(Team& team, Out out, In table, Indices start, Indices members) {
  const Sparse sparse = {start, members, {}};
  REQUIRE(out.columns == table.columns);
  if (Error error = sparse.check(out.rows, table.rows)) return error;
  parallelRows(team, out.rows, sparse.work(table.columns), [=](Size row) {
    forVectors(0, table.columns, [&](Size i, int lanes) INLINED {
      Vector peak = -INFINITE;
      for (Size entry = sparse.begin(row); entry < sparse.begin(row + 1); entry++) {
        peak = maximum(peak, load(table[members[entry]] + i, lanes));
      }
      store(out[row] + i, peak, lanes);
    });
  });
  return nullptr;
}

Error gatherMaxGradient(Team&, Out ofTable, In gradient, In peaks, In table, Indices start, Indices members) {
  const Sparse sparse = {start, members, {}};
  REQUIRE(sameShape(ofTable, table) && sameShape(gradient, peaks) && peaks.columns == table.columns);
  if (Error error = sparse.check(peaks.rows, table.rows)) return error;
  for (Size row = 0; row < peaks.rows; row++) {
    forVectors(0, table.columns, [&](Size i, int lanes) INLINED {
      Vector unclaimed = load(gradient[row] + i, lanes), peak = load(peaks[row] + i, lanes);
      for (Size entry = sparse.begin(row); entry < sparse.begin(row + 1); entry++) {
        Vector claimed = load(table[members[entry]] + i, lanes) == peak ? unclaimed : 0.f;
        store(ofTable[members[entry]] + i, load(ofTable[members[entry]] + i, lanes) + claimed, lanes);
        unclaimed -= claimed;
      }
    });
  }
  return nullptr;
}

}  // namespace

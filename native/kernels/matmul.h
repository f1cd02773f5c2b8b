// The matrix product. A panel of B is packed into the first-level cache, and tiles of C are summed in registers.
#pragma once
#include "arguments.h"
#include "packing.h"
#include "parallel.h"

namespace {

constexpr int PANEL_VECTORS = REGISTERS / 8, PANEL = PANEL_VECTORS * LANES;
// Without a fused multiply-add, products need registers too.
constexpr int TILE_HEIGHT = LANES == 4 && REGISTERS == 16 ? 4 : 6;
constexpr int DEPTH = 128;          // of a panel
constexpr int BLOCK_ROWS = 288;     // of C, in one task
constexpr int BLOCK_COLUMNS = 256;  // of C, in one task
constexpr int PACKED_ROWS = 96;     // of C, in one task that has a long transposed A
constexpr Size PARTS_FLOATS = 1 << 19;  // of all the parts of a long sum

// c[rows, columns] = start + a[rows, depth]·b[depth, columns]. A null `start` is zero; a step of 0 repeats its row.
struct Product {
  float* c;
  Size cStep;
  const float* start;
  Size startStep;
  Strided a, b;
  Size rows, columns, depth;

  Product block(Size row, Size column, Size mostRows, Size mostColumns) const {
    return {c + row * cStep + column,
            cStep,
            start ? start + row * startStep + column : nullptr,
            startStep,
            a.from(row, 0),
            b.from(0, column),
            smaller(mostRows, rows - row),
            smaller(mostColumns, columns - column),
            depth};
  }

  Product layer(Size from, Size mostDepth) const {
    return {c,
            cStep,
            from ? c : start,
            from ? cStep : startStep,
            a.from(0, from),
            b.from(from, 0),
            rows,
            columns,
            smaller(mostDepth, depth - from)};
  }
};

// The operands of the next panel. Each tile asks for a few of their rows, so that they arrive while it computes.
struct Lookahead {
  const float* data = nullptr;
  Size step = 0, rows = 0, length = 0;

  Lookahead() = default;
  Lookahead(Strided x, Size r, Size c) : data(x.data) {
    if (x.columnStep == 1)
      step = x.rowStep, rows = r, length = c;
    else
      step = x.columnStep, rows = c, length = r;
  }

  INLINE void fetch(Size count) {
    for (; count > 0 && rows > 0; count--, rows--, data += step) {
      for (Size i = 0; i < length; i += 16) __builtin_prefetch(data + i, 0, 2);
      __builtin_prefetch(data + length - 1, 0, 2);
    }
  }
};

// ROWS × VECTORS sums, from `row` down. p.b is a packed panel, and p.depth counts words.
template <int ROWS, int VECTORS>
INLINE void multiplyTile(const Product& p, Size row) {
  const int lastLanes = p.columns - (VECTORS - 1) * LANES;
  Vector sums[ROWS][VECTORS];
#pragma unroll
  for (int r = 0; r < ROWS; r++) {
#pragma unroll
    for (int v = 0; v < VECTORS; v++) {
      sums[r][v] =
          p.start ? load(p.start + (row + r) * p.startStep + v * LANES, v + 1 < VECTORS ? LANES : lastLanes) : 0;
      __builtin_prefetch(p.c + (row + r) * p.cStep + v * LANES, 1);
    }
  }
  const float *a = p.a.from(row, 0).data, *b = p.b.data;
  for (Size k = 0; k < p.depth; k++, a += p.a.columnStep, b += PANEL) {
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
#pragma unroll
      for (int v = 0; v < VECTORS; v++) sums[r][v] = multiplyAdd(sums[r][v], a[r * p.a.rowStep], load(b + v * LANES));
    }
  }
#pragma unroll
  for (int r = 0; r < ROWS; r++) {
#pragma unroll
    for (int v = 0; v < VECTORS; v++) {
      store(p.c + (row + r) * p.cStep + v * LANES, sums[r][v], v + 1 < VECTORS ? LANES : lastLanes);
    }
  }
}

template <int VECTORS = PANEL_VECTORS>
__attribute__((noinline)) void multiplyPanel(const Product& product, Lookahead a, Lookahead b) {
  if constexpr (VECTORS > 1) {
    if (product.columns <= (VECTORS - 1) * LANES) return multiplyPanel<VECTORS - 1>(product, a, b);
  }
  constexpr int ROWS = VECTORS == 1 ? 8 : TILE_HEIGHT;
  const Product p = product;
  const Size shareOfA = divideUp(a.rows * ROWS, p.rows), shareOfB = divideUp(b.rows * ROWS, p.rows);
  Size row = 0;
  for (; row + ROWS <= p.rows; row += ROWS) {
    a.fetch(shareOfA), b.fetch(shareOfB);
    multiplyTile<ROWS, VECTORS>(p, row);
  }
  for (; row + 2 <= p.rows; row += 2) multiplyTile<2, VECTORS>(p, row);
  if (row < p.rows) multiplyTile<1, VECTORS>(p, row);
}

// The rows of a long transposed A lie on different pages, so a block of it is gathered first.
bool hasLongA(const Product& p) { return p.a.columnStep > 512; }

// A as the tiles read it: in place where it can be, or else packed into `room`.
Strided wordsOfA(const Product& p, float* room) {
  constexpr Size WORDS = DEPTH / PER_WORD;
  if (PER_WORD == 1 && !hasLongA(p)) return p.a;
  if (p.a.columnStep == 1) {
    for (Size row = 0; row < p.rows; row++) packRow(room + row * WORDS, p.a.from(row, 0).data, p.depth);
    return {room, WORDS, 1};
  }
  const Size step = (divideUp(p.rows, LANES) | 1) * LANES;  // odd, to spread a tile's words over the cache's sets
  pack(room, step, p.a.transposed(), p.depth, p.rows);
  return {room, 1, step};
}

// At most BLOCK_ROWS rows, or PACKED_ROWS of a long A. The last panel fetches `afterwards`.
void multiplyBlock(const Product& block, Lookahead afterwards = {}) {
  constexpr Size MOST_PACKED = (PER_WORD == 1 ? PACKED_ROWS : BLOCK_ROWS) + 2 * LANES;
  alignas(64) float packedB[DEPTH / PER_WORD * PANEL], packedA[DEPTH / PER_WORD * MOST_PACKED];
  for (Size k = 0; k == 0 || k < block.depth; k += DEPTH) {
    const Product layer = block.layer(k, DEPTH), next = block.layer(k + layer.depth, DEPTH);
    const Strided a = wordsOfA(layer, packedA);
    for (Size column = 0; column < block.columns; column += PANEL) {
      Product panel = layer.block(0, column, layer.rows, PANEL);
      pack(packedB, PANEL, panel.b, panel.depth, panel.columns);
      panel.a = a, panel.b = {packedB, PANEL, 1}, panel.depth = divideUp(panel.depth, PER_WORD);
      const bool last = column + PANEL >= block.columns;
      const Product after = last ? next.block(0, 0, next.rows, PANEL) : layer.block(0, column + PANEL, 0, PANEL);
      if (after.depth == 0)
        multiplyPanel(panel, afterwards, {});
      else
        multiplyPanel(panel, {after.a, after.rows, after.depth}, {after.b, after.depth, after.columns});
    }
  }
}

// One row of C uses each element of B once, so B is streamed, not packed. The sums keep the order they have in a tile.
bool streamsB(const Product& p) { return p.rows == 1 && p.b.columnStep == 1; }

void multiplyRow(const Product& row) {
  const Product p = row;
  forVectors(0, p.columns,
             [&](Size i, int lanes) INLINED { store(p.c + i, p.start ? load(p.start + i, lanes) : 0, lanes); });
  for (Size from = 0; from < p.depth; from += 8) {
    const Size to = smaller(from + 8, p.depth);
    forVectors(0, p.columns, [&](Size i, int lanes) INLINED {
      Vector sum = load(p.c + i, lanes);
      for (Size k = from; k < to; k++)
        sum += p.a.data[k * p.a.columnStep] * load(p.b.data + k * p.b.rowStep + i, lanes);
      store(p.c + i, sum, lanes);
    });
  }
}

// A small C with a long sum, such as a weight's gradient, is summed in parts that depend only on the shape.
Size partsOfSum(const Product& p) {
  Size parts = smaller(smaller(p.depth / (4 * DEPTH), PARTS_FLOATS / (p.rows * p.columns)), 16);
  return parts < 2 ? 1 : parts & ~1;
}

void addParts(Team& team, float* total, const float* parts, Size count, Size size) {
  if (count == 0) return;
  parallelRanges(team, size, count * size, [=](Size begin, Size end) {
    forVectors(begin, end, [&](Size i, int lanes) INLINED {
      Vector sum = load(total + i, lanes);
      for (Size part = 0; part < count; part++) sum += load(parts + part * size + i, lanes);
      store(total + i, sum, lanes);
    });
  });
}

Error multiply(Team& team, const Product& p) {
  const Size size = p.rows * p.columns, parts = partsOfSum(p), partDepth = divideUp(p.depth, parts);
  const Size work = larger(p.rows, 8) * p.columns * p.depth / (32 * TASK_FLOATS);
  const Size blockColumns = streamsB(p) ? 8 * BLOCK_COLUMNS : BLOCK_COLUMNS,
             columnBlocks = divideUp(p.columns, blockColumns);
  Size rowBlocks = divideUp(p.rows, hasLongA(p) ? PACKED_ROWS : BLOCK_ROWS);
  rowBlocks = larger(rowBlocks, smaller(work, team.threads) / (columnBlocks * parts));
  const Size blockRows = divideUp(divideUp(p.rows, rowBlocks), 24) * 24;
  const Size blocks = divideUp(p.rows, blockRows) * columnBlocks;
  float* const partialSums = team.scratch(team, (parts - 1) * size);
  if (!partialSums) return OUT_OF_MEMORY;

  auto shareOf = [&](Size task) {
    Size part = task / blocks, block = task % blocks;
    Product share = p.layer(part * partDepth, partDepth);
    if (part > 0) share.c = partialSums + (part - 1) * size, share.start = nullptr;
    return share.block(block / columnBlocks * blockRows, block % columnBlocks * blockColumns, blockRows, blockColumns);
  };
  parallelRanges(team, blocks * parts, work * TASK_FLOATS, [&](Size begin, Size end) {
    for (Size task = begin; task < end; task++) {
      if (streamsB(p)) {
        multiplyRow(shareOf(task));
      } else {
        const Product next = shareOf(smaller(task + 1, end - 1)).layer(0, task + 1 < end ? DEPTH : 0);
        multiplyBlock(shareOf(task), next.depth ? Lookahead(next.a, next.rows, next.depth) : Lookahead());
      }
    }
  });
  addParts(team, p.c, partialSums, parts - 1, size);
  return nullptr;
}

Error matmul(Team& team, Out c, In a, bool transposeA, In b, bool transposeB, In start) {
  const Size depth = transposeA ? a.rows : a.columns;
  REQUIRE(transposeA ? a.is(depth, c.rows) : a.is(c.rows, depth));
  REQUIRE(transposeB ? b.is(c.columns, depth) : b.is(depth, c.columns));
  REQUIRE(start.size() == 0 || start.is(1, c.columns) || sameShape(start, c));
  if (c.size() == 0) return nullptr;
  auto strided = [](In x, bool transposed) {
    return transposed ? Strided{x.data, 1, x.columns} : Strided{x.data, x.columns, 1};
  };
  Product p = {c.data,
               c.columns,
               start.size() ? start.data : nullptr,
               start.rows == 1 ? 0 : c.columns,
               strided(a, transposeA),
               strided(b, transposeB),
               c.rows,
               c.columns,
               depth};

  // A single column would fill one lane of each vector: take dot products, or compute it as a row.
  if (c.columns == 1 && !transposeA) {
    parallelRows(team, c.rows, a.size(), [=](Size row) {
      c.data[row] = (p.start ? p.start[row * p.startStep] : 0) + dot(a[row], b.data, depth);
    });
    return nullptr;
  }
  if (c.columns == 1 && (!p.start || p.startStep))
    return multiply(team, {c.data, c.rows, p.start, 0, {b.data, depth, 1}, p.a.transposed(), 1, c.rows, depth});
  return multiply(team, p);
}

}  // namespace

// The softmax of states·itemsᵀ over a whole catalogue, and its gradient. The logits exist only a tile at a time, in the
// cache. All that the backward pass needs of them is their exponentials, which are kept as words and read once.
#pragma once
#include "functions.h"
#include "matmul.h"

namespace {

constexpr int TILE_ITEMS = 128;  // as in keptColumns in src/compute/backends/kernels.ts
constexpr int TILE_ROWS = BLOCK_ROWS, TILE_VECTORS = TILE_ITEMS / LANES, TILE_WORDS = TILE_ITEMS / PER_WORD;
constexpr int MOST_PARTS = 16;

// The logits in strips of TILE_ITEMS columns, each cut into tiles of TILE_ROWS rows.
struct Tiling {
  Size rows, items;
  Size strips() const { return divideUp(items, TILE_ITEMS); }
  Size tilesOfStrip() const { return divideUp(rows, TILE_ROWS); }
  Size tiles() const { return strips() * tilesOfStrip(); }

  // Calls body(tile, first row, rows, first item, items).
  template <class Body>
  INLINE void forTiles(Size strip, Body body) const {
    const Size item = strip * TILE_ITEMS;
    for (Size row = 0, tile = strip * tilesOfStrip(); row < rows; row += TILE_ROWS, tile++)
      body(tile, row, smaller(TILE_ROWS, rows - row), item, smaller(TILE_ITEMS, items - item));
  }

  // `kept` holds a row of words for each strip and row, and then the factor that turns each into probabilities.
  bool fits(In kept) const { return kept.is(rows, strips() * (TILE_ITEMS + 1)); }
  Size wordsAt(Size strip, Size row) const { return (strip * rows + row) * TILE_WORDS; }
  Size factorAt(Size strip, Size row) const { return strips() * rows * TILE_ITEMS + strip * rows + row; }
};

// Single logits, given as a group of items per row, and sorted by tile here.
struct Cells {
  Indices start, members;
  struct Place {
    int32_t entry, position;
  }* places = nullptr;
  int32_t* firstOfTile = nullptr;

  bool fit(Tiling t) const { return start.divides(members.size, t.rows) && members.allBelow(t.items); }
  Size room(Tiling t) const { return 2 * members.size + t.tiles() + 2; }

  void sort(Tiling t, float* memory) {
    places = reinterpret_cast<Place*>(memory);
    firstOfTile = reinterpret_cast<int32_t*>(places + members.size);
    auto each = [&](auto visit) INLINED {
      for (Size row = 0; row < t.rows; row++) {
        for (Size entry = start[row]; entry < start[row + 1]; entry++) {
          const uint32_t item = members[entry];
          visit(item / TILE_ITEMS * t.tilesOfStrip() + row / TILE_ROWS,
                Place{int32_t(entry), int32_t(row % TILE_ROWS * TILE_ITEMS + item % TILE_ITEMS)});
        }
      }
    };
    for (Size tile = 0; tile < t.tiles() + 2; tile++) firstOfTile[tile] = 0;
    each([&](Size tile, Place) { firstOfTile[tile + 2]++; });
    for (Size tile = 0; tile < t.tiles(); tile++) firstOfTile[tile + 2] += firstOfTile[tile + 1];
    each([&](Size tile, Place place) { places[firstOfTile[tile + 1]++] = place; });
  }

  // Calls visit(entry, position in the tile).
  template <class Visit>
  INLINE void forTile(Size tile, Visit visit) const {
    for (Size i = firstOfTile[tile]; i < firstOfTile[tile + 1]; i++) visit(places[i].entry, places[i].position);
  }
};

// Sorts both lists, and returns `floats` of further working memory, or null if there is none.
float* sortCells(Team& team, Tiling t, Cells& extra, Cells& targets, Size floats) {
  float* memory = team.scratch(team, floats + extra.room(t) + targets.room(t));
  if (!memory) return nullptr;
  extra.sort(t, memory + floats);
  targets.sort(t, memory + floats + extra.room(t));
  return memory;
}

// Replaces a row of a tile with e^(x − peak).
INLINE void exponentiate(float* logits, Size items, float& peak, float& sum) {
  for (Size i = items; i < TILE_ITEMS; i++) logits[i] = -INFINITE;
  Vector peaks = load(logits), sums = 0;
  for (int v = 1; v < TILE_VECTORS; v++) peaks = maximum(peaks, load(logits + v * LANES));
  const float top = fold(peaks, maximum);
  for (int v = 0; v < TILE_VECTORS; v++) {
    Vector weights = expOfNegative(load(logits + v * LANES) - top);
    sums += weights;
    store(logits + v * LANES, weights);
  }
  peak = top, sum = total(sums);
}

Error catalogueSoftmax(Team& team, Out out, Out kept, In states, In items, In bias, Indices extraStart,
                       Indices extraItems, In extraValues, Indices targetStart, Indices targetItems) {
  const Tiling t = {states.rows, items.rows};
  Cells extra = {extraStart, extraItems}, targets = {targetStart, targetItems};
  REQUIRE(states.columns == items.columns && (bias.size() == 0 || bias.is(1, t.items)));
  REQUIRE(extraValues.size() == extraItems.size && out.size() == targetItems.size);
  REQUIRE(kept.size() == 0 || t.fits({kept.data, kept.rows, kept.columns}));
  if (!extra.fit(t) || !targets.fit(t)) return "an index is out of range";
  const Size count = t.strips() * t.rows;
  float* const peaks = sortCells(team, t, extra, targets, 2 * count + t.rows);
  if (!peaks) return OUT_OF_MEMORY;
  float *const sums = peaks + count, *const logSums = sums + count;

  parallelRows(team, t.strips(), t.rows * t.items * 4, [=](Size strip) {
    t.forTiles(strip, [&](Size tile, Size row, Size rows, Size item, Size width) INLINED {
      alignas(64) float logits[TILE_ROWS * TILE_ITEMS];
      const Strided a = {states[row], states.columns, 1}, b = {items[item], 1, items.columns};
      multiplyBlock({logits, TILE_ITEMS, bias.size() ? bias.data + item : nullptr, 0, a, b, rows, width, items.columns});
      extra.forTile(tile, [&](Size entry, Size position) { logits[position] += extraValues.data[entry]; });
      targets.forTile(tile, [&](Size entry, Size position) { out.data[entry] = logits[position]; });
      Lookahead next({items[item + width], items.columns, 1}, smaller(TILE_ITEMS, t.items - item - width), items.columns);
      for (Size r = 0, at = strip * t.rows + row; r < rows; r++, at++) {
        next.fetch(1);
        exponentiate(logits + r * TILE_ITEMS, width, peaks[at], sums[at]);
        if (kept.size()) packRow(kept.data + t.wordsAt(strip, row + r), logits + r * TILE_ITEMS, TILE_ITEMS);
      }
    });
  });

  parallelRanges(team, t.rows, 2 * count, [=](Size begin, Size end) {
    forVectors(begin, end, [&](Size row, int lanes) INLINED {
      Vector peak = -INFINITE, sum = 0;
      for (Size at = row; at < count; at += t.rows) peak = maximum(peak, load(peaks + at, lanes));
      auto share = [&](Size at) INLINED { return expOfNegative(load(peaks + at, lanes) - peak); };
      for (Size at = row; at < count; at += t.rows) sum += share(at) * load(sums + at, lanes);
      store(logSums + row, peak + logarithm(sum), lanes);
      for (Size at = row; kept.size() && at < count; at += t.rows)
        store(kept.data + t.factorAt(0, 0) + at, share(at) / sum, lanes);
    });
  });
  for (Size row = 0; row < t.rows; row++) {
    for (Size entry = targetStart[row]; entry < targetStart[row + 1]; entry++) out.data[entry] -= logSums[row];
  }
  return nullptr;
}

// The gradient of a row's logits is g − (Σg)·softmax, where g is the gradient at its targets. Every strip adds to the
// gradient of the states, so that is summed in parts that depend only on the shape.
Error catalogueSoftmaxGradient(Team& team, Out ofStates, Out ofItems, bool addToItems, Out ofBias, Out ofExtra,
                               In gradient, In kept, In states, In items, Indices extraStart, Indices extraItems,
                               Indices targetStart, Indices targetItems) {
  const Tiling t = {states.rows, items.rows};
  Cells extra = {extraStart, extraItems}, targets = {targetStart, targetItems};
  REQUIRE(states.columns == items.columns && sameShape(ofStates, states) && t.rows > 0 && t.items > 0 && t.fits(kept));
  REQUIRE((ofItems.size() == 0 || sameShape(ofItems, items)) && (ofBias.size() == 0 || ofBias.is(1, t.items)));
  REQUIRE(ofExtra.size() == extraItems.size && gradient.size() == targetItems.size);
  if (!extra.fit(t) || !targets.fit(t)) return "an index is out of range";
  const Size dim = states.columns, parts = smaller(t.strips(), MOST_PARTS);
  float* const partialSums = sortCells(team, t, extra, targets, (parts - 1) * states.size() + t.rows);
  if (!partialSums) return OUT_OF_MEMORY;
  float* const totals = partialSums + (parts - 1) * states.size();
  for (Size row = 0; row < t.rows; row++) {
    totals[row] = 0;
    for (Size entry = targetStart[row]; entry < targetStart[row + 1]; entry++) totals[row] += gradient.data[entry];
  }

  parallelRows(team, parts, t.rows * t.items * 4, [=](Size part) {
    const Size first = t.strips() * part / parts, last = t.strips() * (part + 1) / parts;
    float* const sum = part == 0 ? ofStates.data : partialSums + (part - 1) * states.size();
    for (Size strip = first; strip < last; strip++) {
      t.forTiles(strip, [&](Size tile, Size row, Size rows, Size item, Size width) INLINED {
        alignas(64) float ofLogits[TILE_ROWS * TILE_ITEMS];
        Vector columnSums[TILE_VECTORS] = {};
        for (Size r = 0; r < rows; r++) {
          const float factor = -totals[row + r] * kept.data[t.factorAt(strip, row + r)];
          for (int v = 0; v < TILE_VECTORS; v++) {
            const Vector value = flushed(factor * floatsOf(kept.data + t.wordsAt(strip, row + r), v));
            store(ofLogits + r * TILE_ITEMS + v * LANES, value);
            columnSums[v] += value;
          }
        }
        float* const ofColumns = reinterpret_cast<float*>(columnSums);
        targets.forTile(tile, [&](Size entry, Size position) {
          ofLogits[position] += gradient.data[entry], ofColumns[position % TILE_ITEMS] += gradient.data[entry];
        });
        extra.forTile(tile, [&](Size entry, Size position) { ofExtra.data[entry] = ofLogits[position]; });
        for (Size i = 0; ofBias.size() && i < width; i++)
          ofBias.data[item + i] = ofColumns[i] + (row > 0 ? ofBias.data[item + i] : 0);

        const Strided g = {ofLogits, TILE_ITEMS, 1};
        const Lookahead next({kept.data + t.wordsAt(strip, row + rows), TILE_WORDS, 1}, rows, TILE_WORDS);
        float* c = sum + row * dim;
        multiplyBlock({c, dim, strip > first ? c : nullptr, dim, g, {items[item], dim, 1}, rows, dim, width}, next);
        if (ofItems.size() == 0) return;
        c = ofItems[item];
        const float* start = addToItems || row > 0 ? c : nullptr;
        multiplyBlock({c, dim, start, dim, g.transposed(), {states[row], dim, 1}, width, dim, rows});
      });
    }
  });
  addParts(team, ofStates.data, partialSums, parts - 1, states.size());
  return nullptr;
}

}  // namespace

import type { History } from "../../data/histories.js";
import type { Groups } from "../../runtime/arrays.js";

/** A sparse matrix in the form that `gather` takes. */
export interface WeightedGroups extends Groups {
  weights: number[];
}

class GroupsBuilder {
  private readonly start = [0];
  private readonly members: number[] = [];
  readonly weights: number[] = [];

  get size(): number {
    return this.members.length;
  }

  add(member: number, weight = 1): void {
    this.members.push(member);
    this.weights.push(weight);
  }

  close(): void {
    this.start.push(this.members.length);
  }

  build(): WeightedGroups {
    return { start: new Int32Array(this.start), members: new Int32Array(this.members), weights: this.weights };
  }
}

/**
 * DNNTSP's graphs for a batch of histories. A node is an item of one history. At every step from which it is absent it
 * has only its self-loop, and hence the same features, so one row stands for all those steps. A node's rows are that
 * one, followed by one for each of its purchases.
 */
export interface ItemGraphs {
  /** Per history: the item of each node. */
  nodes: Groups;
  /** One entry per row: its item, and how many steps it stands for. */
  rows: WeightedGroups;
  /** Per row: its neighbours at that step, itself among them, with the edges' weights. */
  edges: WeightedGroups;
  /** Per row: all rows of its node. Each entry is a pair of a query and a key. */
  pairs: Groups;
  /** Per node and step: the pairs that attention sees, with how many of the steps so far each key stands for. */
  seen: WeightedGroups;
  /** Where each node's steps begin in `seen`. */
  stepStart: Int32Array;
}

export function itemGraphs(histories: readonly History[]): ItemGraphs {
  const [nodes, rows, edges, pairs, seen] = Array.from({ length: 5 }, () => new GroupsBuilder());
  const stepStart = [0];
  for (const history of histories) {
    const purchases = new Map<number, number[]>();
    history.forEach(({ items }, step) => {
      for (const item of items) purchases.set(item, [...(purchases.get(item) ?? []), step]);
    });
    addEdges(edges, [...purchases.values()], history.length, rows.size);
    for (const [item, steps] of purchases) {
      const [firstRow, firstPair, rowCount] = [rows.size, pairs.size, steps.length + 1];
      nodes.add(item);
      for (let row = 0; row < rowCount; row++) {
        rows.add(item, row === 0 ? history.length - steps.length : 1);
        for (let key = 0; key < rowCount; key++) pairs.add(firstRow + key);
        pairs.close();
      }
      for (let step = 0, bought = 0; step < history.length; step++) {
        const query = bought < steps.length && steps[bought] === step ? ++bought : 0;
        for (let key = 0; key <= bought; key++)
          seen.add(firstPair + query * rowCount + key, key ? 1 : step + 1 - bought);
        seen.close();
      }
      stepStart.push(stepStart[stepStart.length - 1] + history.length);
    }
    nodes.close();
  }
  return {
    nodes: nodes.build(),
    rows: rows.build(),
    edges: edges.build(),
    pairs: pairs.build(),
    seen: seen.build(),
    stepStart: new Int32Array(stepStart),
  };
}

/**
 * Given the steps at which each node of one history was bought: an edge weighs the number of baskets that hold both of
 * its items and a self-loop weighs 1, all divided by the largest weight.
 */
function addEdges(edges: GroupsBuilder, purchases: number[][], stepCount: number, firstRow: number): void {
  const baskets = Array.from({ length: stepCount }, () => [] as { node: number; row: number }[]);
  let row = firstRow;
  purchases.forEach((steps, node) => {
    for (const step of steps) baskets[step].push({ node, row: ++row });
    row++;
  });

  const firstEdge = edges.size;
  const together = new Int32Array(purchases.length);
  let largest = 1;
  row = firstRow;
  purchases.forEach((steps, node) => {
    for (const step of steps) for (const other of baskets[step]) together[other.node]++;
    together[node] = 1;
    edges.add(row);
    edges.close();
    for (const step of steps) {
      for (const other of baskets[step]) {
        edges.add(other.row, together[other.node]);
        largest = Math.max(largest, together[other.node]);
      }
      edges.close();
    }
    together.fill(0);
    row += steps.length + 1;
  });
  for (let edge = firstEdge; edge < edges.size; edge++) edges.weights[edge] /= largest;
}

import fc from "fast-check";
import { expect, test } from "vitest";
import { largest } from "./largest.js";

test("picks what a stable sort would, among the values above the floor", () => {
  const values = fc.array(fc.integer({ min: -3, max: 12 }), { maxLength: 200, size: "max" });
  fc.assert(
    fc.property(values, fc.nat(30), fc.constantFrom(-Infinity, 0), (list, k, floor) => {
      const sorted = [...list.keys()].filter((p) => list[p] > floor).sort((a, b) => list[b] - list[a]);
      expect([...largest(Float64Array.from(list), k, floor)]).toEqual(sorted.slice(0, k).sort((a, b) => a - b));
    }),
    { numRuns: 500 },
  );
});

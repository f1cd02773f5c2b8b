import fc from "fast-check";
import { expect, it } from "vitest";
import { inOrder } from "./in-order.js";

it("keeps the inputs' order and fills its width, whatever order the work finishes in", async () => {
  const property = fc.asyncProperty(
    fc.scheduler(),
    fc.nat(12),
    fc.integer({ min: 1, max: 5 }),
    async (scheduler, count, width) => {
      const inputs = Array.from({ length: count }, (_, n) => n);
      const results = [];
      const ahead = [];
      const start = (n) => (ahead.push(n - results.length), scheduler.schedule(Promise.resolve(n)));
      const consume = async () => {
        for await (const result of inOrder(inputs, () => width, start)) results.push(result);
      };
      await scheduler.waitFor(consume());
      expect(results).toEqual(inputs);
      expect(ahead).toEqual(inputs.map((n) => Math.min(n, width - 1)));
    },
  );
  await fc.assert(property);
});

import { expect, it } from "vitest";
import { simulateShop } from "../data/simulate/shop.js";
import { scratchFolder } from "../testing/command.js";
import { modelFile, startServer } from "../testing/service.js";

const path = scratchFolder();

it("answers a history the same on every replica, whatever each was asked before", async () => {
  const records = [...simulateShop({ customers: 80, days: 120 })];
  const model = await modelFile(path("shop.model"), records, { model: "cadence" });
  const [first, second] = await Promise.all(
    ["1", "2"].map((threads) => startServer([model, "--data", path(threads)], { BASKETCAST_THREADS: threads })),
  );
  const requests = Array.from({ length: 20 }, (_, n) => ({
    history: records
      .slice(5 * n, 5 * n + 3)
      .map(({ date, items }) => ({ date, items: [`new-${n}`, ...items.map(({ id }) => id)] })),
    at: "2025-10-01",
  }));
  async function answers(server, bodies) {
    const all = [];
    for (const body of bodies) all.push((await server.call("POST", "/v1/recommendations", body)).body.items);
    return all;
  }
  const forwards = await answers(first, requests);
  expect(forwards.map(({ length }) => length)).toEqual(Array(20).fill(10));
  expect((await answers(second, requests.toReversed())).toReversed()).toEqual(forwards);
});

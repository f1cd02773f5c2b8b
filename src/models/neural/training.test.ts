import { expect, test } from "vitest";
import { multiply, sum } from "../../compute/index.js";
import { InputError } from "../../runtime/errors.js";
import { toHistories } from "../../testing/histories.js";
import { nextBaskets } from "./examples.js";
import { constant, Parameters } from "./parameters.js";
import { train } from "./training.js";

/** Trains one weight that rises by the learning rate, 0.01, in every step. */
async function climb({ count = 400, slope = -1, scores = undefined, signal = undefined, ...settings } = {}) {
  const parameters = new Parameters({ seed: 1 });
  const weight = parameters.create("weight", 1, 1, constant(0));
  const [batches, epochs, progress] = [[], [], []];
  const weights = await train(
    { name: "climber", parameters, averaged: settings.averaged, predictor: () => ({ score: () => [] }) },
    { count, loss: (batch) => (batches.push([...batch]), sum(multiply(weight, slope))) },
    { epochs: 100, patience: 2, batchSize: 4, learningRate: 0.01, ...settings },
    {
      seed: 1,
      signal,
      validate: scores && (() => scores[epochs.length] ?? 0),
      onEpoch: (epoch) => epochs.push(epoch),
      onProgress: (report) => progress.push(report),
    },
  );
  return { weight: weights.weight[0], batches, epochs, progress };
}

test("stops when patience runs out, and returns the weights of the last of the best epochs", async () => {
  const { weight, epochs } = await climb({ scores: [0.1, 0.05, 0.3, 0.3, 0.2, 0.9] });
  expect(epochs.map(({ validation }) => validation)).toEqual([0.1, 0.05, 0.3, 0.3, 0.2]);
  expect(weight).toBeCloseTo(4, 3);
  expect(epochs[0]).toMatchObject({ examples: 400, loss: expect.closeTo(-0.495, 3) });
});

test("an average leans to the end of its epoch, and training goes on from the last values", async () => {
  const { weight, epochs } = await climb({ scores: [0.1, 0.2], averaged: true });
  // The second epoch's samples are 1 + n/20 with weight n, for n = 1 … 20.
  expect(weight).toBeCloseTo(1 + 41 / 60, 3);
  expect(epochs[2].loss).toBeCloseTo(-2.495, 3);
});

test("gives a small shop 200 steps, with or without validation, but never more than `epochs`", async () => {
  expect((await climb({ count: 20 })).epochs).toHaveLength(40);
  expect((await climb({ count: 20, scores: [1] })).epochs).toHaveLength(40);
  expect((await climb({ count: 20, epochs: 7 })).epochs).toHaveLength(7);
  expect((await climb({ patience: 3 })).epochs).toHaveLength(3);
});

test("shows every example once an epoch, in a new order that the seed decides", async () => {
  const { batches, progress } = await climb({ count: 10, epochs: 2 });
  const [first, second] = [batches.slice(0, 3).flat(), batches.slice(3).flat()];
  expect(second.toSorted()).toEqual([...Array(10).keys()]);
  expect(second).not.toEqual(first);
  expect((await climb({ count: 10, epochs: 2 })).batches).toEqual(batches);
  expect(progress.slice(0, 4)).toEqual([0, 4, 8, 10].map((done) => ({ stage: "climber: epoch 1", done, total: 10 })));
});

test("says so when the loss is not a number or there is nothing to learn from, and can be cancelled", async () => {
  await expect(climb({ slope: NaN })).rejects.toThrow(/climber diverged in epoch 1.*lower learningRate/);
  await expect(climb({ count: 0 })).rejects.toThrow(/no customer has a second basket/);
  await expect(climb({ signal: AbortSignal.abort(new Error("cancelled")) })).rejects.toThrow("cancelled");
});

test("saved weights must have the name, type and size that the network asks for", () => {
  const load = (weights) => new Parameters({ weights }).create("w", 1, 2, constant(0));
  expect([...load({ w: Float32Array.of(1, 2) }).data]).toEqual([1, 2]);
  for (const w of [undefined, new Float32Array(3), new Int32Array(2)]) expect(() => load({ w })).toThrow(InputError);
});

test("an example's history ends before its target and stays within its customer", () => {
  const { count, customer, history, target } = nextBaskets(toHistories([[[9]], [], [[1], [2], [3], [4, 5]]]));
  const examples = Array.from({ length: count }, (_, example) => [
    customer(example),
    history(example, 2).flatMap(({ items }) => [...items]),
    [...target(example)],
  ]);
  expect(examples).toEqual([
    [2, [1], [2]],
    [2, [1, 2], [3]],
    [2, [2, 3], [4, 5]],
  ]);
});

import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Random } from "../runtime/random.js";
import { expectClose, lossAndGradients } from "../testing/gradients.js";
import { availableBackends, useBackend } from "./backend.js";
import * as c from "./index.js";

const sigmoid = (x) => 1 / (1 + Math.exp(-x));
const random = new Random(1, "test");

describe.each([...availableBackends()].map(({ name }) => name))("worked examples on %s", (name) => {
  beforeAll(() => void useBackend(name));
  afterAll(() => void useBackend());

  test("a basket's items share one softmax", () => {
    const logits = {
      states: c.column([1]),
      items: c.column([0, Math.log(2), 0]),
      bias: c.tensor(1, 3, [0, 0, Math.log(2.5)]),
      extra: { cells: c.groupsOf([[2]]), values: c.column([Math.log(2)]) },
    };
    expectClose(c.basketCrossEntropy(logits, c.groupsOf([[0, 2]])).data, [-Math.log((1 / 8) * (5 / 8))], 1e-6);
  });

  test("binary cross-entropy stays finite for confident mistakes", () => {
    const losses = c.binaryCrossEntropy(c.column([0, 200, -200]), c.column([1, 0, 0]), c.column([3, 1, 1]));
    expectClose(losses.data, [3 * Math.LN2, 200, 0], 1e-6);
  });

  test("each head attends on its own, within the query's range", () => {
    const [q, k] = [c.tensor(2, 2, [1, 0, 1, 0]), c.tensor(2, 2, [0, 5, Math.log(3), 9])];
    const mixed = c.attention(q, k, c.tensor(2, 2, [4, 10, 8, 20]), c.attentionPattern([0, 0], [1, 2], 2));
    expectClose(mixed.data, [4, 10, 4 / 4 + (8 * 3) / 4, 15], 1e-6);
  });

  test("a GRU starts every sequence from zero", () => {
    const step = (h, [r, z, m]) =>
      (1 - sigmoid(z + 2 * h)) * Math.tanh(m + sigmoid(r + h) * (3 * h + 1)) + sigmoid(z + 2 * h) * h;
    const x = [0.1, 0.5, -0.3].map((value) => [value, -value, 2 * value]);
    const [weight, bias] = [c.tensor(1, 3, [1, 2, 3]), c.tensor(1, 3, [0, 0, 1])];
    const states = c.recurrence("gru", c.tensor(3, 3, x.flat()), Int32Array.of(0, 1, 3), weight, bias);
    expectClose(states.data, [step(0, x[0]), step(0, x[1]), step(step(0, x[1]), x[2])], 1e-6);
  });

  test("an LSTM carries its cell along", () => {
    const cell = sigmoid(1) * Math.tanh(3);
    const state = sigmoid(4) * Math.tanh(cell);
    const next = sigmoid(4 + state) * Math.tanh(sigmoid(2 + state) * cell + sigmoid(1 + state) * Math.tanh(3 + state));
    const inputs = c.tensor(2, 4, [1, 2, 3, 4, 1, 2, 3, 4]);
    expectClose(c.recurrence("lstm", inputs, Int32Array.of(0, 2), c.filled(1, 4, 1)).data, [state, next], 1e-6);
  });

  test("dropout keeps the mean, draws a new mask each time, and is off at inference", () => {
    const x = c.filled(100, 200, 1);
    lossAndGradients([], () => {
      const [a, b] = [c.dropout(x, 0.25), c.dropout(x, 0.25)];
      expectClose([c.mean(a).data[0], c.mean(c.multiply(a, b)).data[0]], [1, 1], 0.02);
      expectClose(new Set(a.data).size === 2 ? [Math.max(...a.data)] : [], [4 / 3], 1e-6);
      expect(c.infer(() => c.dropout(x, 0.25)).data).toEqual(x.data);
      return c.sum(a);
    });
  });

  /** The weights after steps on a loss whose gradients are given. */
  function descend(settings, ...gradients) {
    const weights = c.column([1, 2]);
    const optimizer = new c.Optimizer([weights], { learningRate: 0.1, ...settings });
    for (const gradient of gradients) optimizer.step(() => c.sum(c.multiply(weights, c.column(gradient))), random);
    return weights.data;
  }

  test("Adam corrects its averages, and decay and clipping act on the gradient", () => {
    const second = (a, b) => (0.1 * (0.09 * a + 0.1 * b)) / 0.19 / Math.sqrt((0.999 * a * a + b * b) / 1.999);
    expectClose(descend({}, [3, -4], [1, 1]), [0.9 - second(3, 1), 2.1 - second(-4, 1)], 1e-6);
    expectClose(descend({ weightDecay: 0.5 }, [-0.6, -0.6]), [1.1, 1.9], 1e-6);
    const clipped = descend({ maxGradientNorm: 2.5 }, [3, -4], [1, 1]);
    expectClose(clipped, [0.9 - second(1.5, 1), 2.1 - second(-2, 1)], 1e-6);
  });

  test("RMSProp has no momentum", () => {
    const expected = [1 - 0.1 / Math.sqrt(0.1), 2 + 0.1 / Math.sqrt(0.1) - 0.1 / Math.sqrt(0.09 * 16 + 0.1)];
    expectClose(descend({ method: "rmsprop" }, [3, -4], [0, 1]), expected, 1e-5);
  });

  test("only an optimiser's own parameters move, and nothing flows through detach", () => {
    const [own, other] = [c.column([2]), c.column([3])];
    expect(lossAndGradients([own], () => c.multiply(c.detach(own), c.multiply(own, other))).gradients).toEqual([[6]]);
    expect(new c.Optimizer([own], { learningRate: 0.5 }).step(() => c.multiply(own, other), random)).toBe(6);
    expectClose([own.data[0], other.data[0]], [1.5, 3], 1e-6);
  });

  test("scopes reuse memory, also after an error, and the result of inference outlives them", () => {
    const place = () => c.scope(() => c.zeros(5, 5).data.byteOffset);
    const first = place();
    const kept = c.infer(() =>
      c.add(
        c.infer(() => c.filled(1, 2, 3)),
        1,
      ),
    );
    expect(() => c.infer(() => c.add(c.zeros(2, 3), c.zeros(3, 2)))).toThrow("do not fit: [2, 3] and [3, 2]");
    expect(() => c.infer(() => c.gather(c.zeros(2, 3), Int32Array.of(2)))).toThrow("out of range");
    expect(() => c.infer(() => c.pick(c.zeros(2, 3), Int32Array.of(3, 0)))).toThrow("out of range");
    expect(place()).toBe(first);
    expect([...kept.data]).toEqual([4, 4]);
  });
});

import { expect } from "vitest";
import { useBackend } from "../compute/backend.js";
import { differentiate, type Tensor } from "../compute/index.js";
import { Parameters } from "../models/neural/parameters.js";
import { Random } from "../runtime/random.js";

/** Runs `work` on the named backend. */
export function onBackend<Result>(name: string, work: () => Result): Result {
  useBackend(name);
  try {
    return work();
  } finally {
    useBackend();
  }
}

/** A loss and its gradients as plain arrays. Dropout and `trainingRandom()` give the same noise in every call. */
export function lossAndGradients(parameters: Tensor[], loss: () => Tensor) {
  return differentiate(parameters, new Random(1, "noise"), loss, (value, gradients) => ({
    loss: value,
    gradients: gradients.map((gradient, index) => [...(gradient?.data ?? parameters[index].data.map(() => 0))]),
  }));
}

export function expectClose(actual: ArrayLike<number>, expected: ArrayLike<number>, tolerance: number, label = "") {
  expect(actual.length, label).toBe(expected.length);
  for (let i = 0; i < expected.length; i++) {
    if (Object.is(actual[i], expected[i])) continue;
    if (Math.abs(actual[i] - expected[i]) <= tolerance * Math.max(1, Math.abs(expected[i]))) continue;
    expect.fail(`${label}[${i}] is ${actual[i]}, not ${expected[i]}`);
  }
}

/**
 * Checks the gradient of a loss against central differences, in double precision and with dropout on. `build` creates
 * the parameters and returns the loss. They are then jittered, so that zero biases hide no mistake and sit on no kink.
 * @example
 * checkGradients((parameters) => {
 *   const layer = linear(parameters, "layer", 2, 3);
 *   return () => sum(tanh(layer(tensor(1, 2, [1, 2]))));
 * });
 */
export function checkGradients(build: (parameters: Parameters) => () => Tensor, elementsPerParameter = 12) {
  onBackend("reference", () => {
    const parameters = new Parameters({ seed: 1 });
    const loss = build(parameters);
    const [tensors, names, random] = [parameters.list(), Object.keys(parameters.save()), new Random(1, "jitter")];
    for (const { data } of tensors) data.forEach((value, i) => (data[i] = value + 0.2 * random.normal()));
    const { gradients } = lossAndGradients(tensors, loss);
    expect(gradients.flat().some(Boolean), "some gradient is not zero").toBe(true);

    const step = 1e-6;
    tensors.forEach(({ data }, index) => {
      const chosen = random.shuffle([...data.keys()]).slice(0, elementsPerParameter);
      const differences = chosen.map((i) => {
        const before = data[i];
        const [above, below] = [before + step, before - step].map((value) => {
          data[i] = value;
          return lossAndGradients([], loss).loss;
        });
        data[i] = before;
        return (above - below) / (2 * step);
      });
      const computed = chosen.map((i) => gradients[index][i]);
      expectClose(computed, differences, 1e-6, `the gradient of ${names[index]}`);
    });
  });
}

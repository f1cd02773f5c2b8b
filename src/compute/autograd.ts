import type { Random } from "../runtime/random.js";
import { Binary } from "./backends/kernels.js";
import { kernels, lasting, requireShapes, scope, Tensor, withRounding, zeros } from "./tensor.js";

/** Passes the gradient of an operation's output on to its inputs. It owns `gradient`, and may overwrite it. */
type Backward = (gradient: Tensor) => void;

interface Training {
  tape: { output: Tensor; backward: Backward }[];
  random: Random;
}

let training: Training | undefined;

function during<Result>(mode: Training | undefined, work: () => Result): Result {
  const outer = training;
  training = mode;
  try {
    return work();
  } finally {
    training = outer;
  }
}

/** Computes off the tape and without dropout. */
export const untracked = (compute: () => Tensor): Tensor => during(undefined, compute);

/** The source of dropout and other noise while a loss is being differentiated; undefined at inference. */
export function trainingRandom(): Random | undefined {
  return training?.random;
}

/** Whether a gradient has to flow through an operation on `inputs`. */
export const needsGradient = (inputs: readonly (Tensor | undefined)[]): boolean =>
  training !== undefined && inputs.some((input) => input?.tracked);

/** Puts an operation on the tape, if a gradient has to flow through it. */
export function record(output: Tensor, inputs: readonly (Tensor | undefined)[], backward: Backward): Tensor {
  if (needsGradient(inputs)) {
    output.tracked = true;
    training!.tape.push({ output, backward });
  }
  return output;
}

/** Adds to the gradient of `x`, which takes `gradient` over: the caller must not use it again. */
export function accumulate(x: Tensor, gradient: Tensor): void {
  if (!x.tracked) return;
  if (x.gradient) kernels().binary(Binary.Add, x.gradient, x.gradient, gradient);
  else x.gradient = gradient;
}

/** The gradient of `x` so far, for a kernel to add to. */
export function gradientOf(x: Tensor): Tensor {
  return (x.gradient ??= zeros(x.rows, x.columns));
}

/**
 * Computes `loss`, with dropout drawn from `random`, and differentiates it with respect to `parameters` alone: all
 * others are frozen. `use` gets the loss and one gradient per parameter (none where the loss does not depend on it),
 * which last until it returns.
 */
export function differentiate<Result>(
  parameters: readonly Tensor[],
  random: Random,
  loss: () => Tensor,
  use: (loss: number, gradients: (Tensor | undefined)[]) => Result,
): Result {
  return scope(() => {
    const tape: Training["tape"] = [];
    for (const parameter of parameters) parameter.tracked = true;
    try {
      const result = withRounding(() => during({ tape, random }, loss));
      requireShapes(result.data.length === 1, "a loss is one number", result);
      gradientOf(result).data.fill(1);
      withRounding(() =>
        tape.reverse().forEach(({ output, backward }) => output.gradient && backward(output.gradient)),
      );
      const gradients = parameters.map(({ gradient }) => gradient);
      return use(result.data[0], gradients);
    } finally {
      for (const parameter of parameters) Object.assign(parameter, { tracked: false, gradient: undefined });
    }
  });
}

/**
 * Computes without gradients or dropout, keeps a copy of the result, and reuses all other memory. Calls may nest.
 * Passing the previous result as `recycled` overwrites it instead of allocating, where it is large enough.
 */
export function infer(compute: () => Tensor, recycled?: Tensor): Tensor {
  return scope(() => {
    const { rows, columns, data } = untracked(compute);
    const fits = recycled && recycled.data.length >= data.length;
    const kept = fits ? new Tensor(rows, columns, recycled.data.subarray(0, data.length)) : lasting(rows, columns);
    kept.data.set(data);
    return kept;
  });
}

/** The same values, through which no gradient flows. */
export function detach(x: Tensor): Tensor {
  return new Tensor(x.rows, x.columns, x.data);
}

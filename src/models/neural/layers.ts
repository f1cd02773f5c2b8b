import {
  add,
  attention,
  attentionPattern,
  dropout,
  gather,
  GATES,
  gelu,
  matmul,
  multiply,
  recurrence,
  standardize,
  type AttentionPattern,
  type Cell,
  type Tensor,
} from "../../compute/index.js";
import { InputError } from "../../runtime/errors.js";
import { constant, uniform, type Initializer, type Parameters } from "./parameters.js";

export type Layer = (x: Tensor) => Tensor;

/** How a layer's parameters start; a null bias is left out. Without it, both are U(±1/√inputs), as in PyTorch. */
export interface Start {
  weight?: Initializer;
  bias?: Initializer | null;
}

export interface Linear extends Layer {
  /** [inputs, outputs] */
  weight: Tensor;
  /** [1, outputs] */
  bias?: Tensor;
}

/** x·weight + bias */
export function linear(
  parameters: Parameters,
  name: string,
  inputs: number,
  outputs: number,
  start: Start = {},
): Linear {
  const plain = uniform(inputs ** -0.5);
  const weight = parameters.create(`${name}.weight`, inputs, outputs, start.weight ?? plain);
  const bias = start.bias === null ? undefined : parameters.create(`${name}.bias`, 1, outputs, start.bias ?? plain);
  return Object.assign((x: Tensor) => matmul(x, weight, { bias }), { weight, bias });
}

export function layerNorm(parameters: Parameters, name: string, dim: number, epsilon = 1e-12): Layer {
  const gain = parameters.create(`${name}.gain`, 1, dim, constant(1));
  const bias = parameters.create(`${name}.bias`, 1, dim, constant(0));
  return (x) => add(multiply(standardize(x, epsilon), gain), bias);
}

/** Throws unless `dim` splits evenly into heads. */
export function checkHeads({ dim, heads }: { dim: number; heads: number }): void {
  if (dim % heads === 0) return;
  throw new InputError(`Option dim=${dim} is not divisible by heads=${heads}. Choose a dim that is, or fewer heads.`);
}

export interface TransformerSettings extends Start {
  dim: number;
  layers: number;
  heads: number;
  /** The width of the feed-forward layer. */
  inner: number;
  dropout: number;
}

/** Row r of the input attends to the rows `from[r] … to[r])`. */
export interface KeyRanges {
  from: Int32Array;
  to: Int32Array;
}

/**
 * Post-norm blocks: x′ = LN(x + drop(MHA(x))), then LN(x′ + drop(W₂·GELU(W₁·x′))). Given `wanted`, only those rows are
 * returned, and the last block computes no others.
 */
export function transformer(
  parameters: Parameters,
  name: string,
  settings: TransformerSettings,
): (x: Tensor, keys: KeyRanges, wanted?: Int32Array) => Tensor {
  checkHeads(settings);
  const { layers, heads } = settings;
  const blocks = Array.from({ length: layers }, (_, index) =>
    transformerBlock(parameters, `${name}.${index}`, settings),
  );
  return (x, { from, to }, wanted) => {
    let pattern: AttentionPattern | undefined;
    for (const block of wanted ? blocks.slice(0, -1) : blocks)
      x = block(x, x, (pattern ??= attentionPattern(from, to, heads)));
    if (!wanted) return x;
    const ofWanted = (bounds: Int32Array): Int32Array => wanted.map((row) => bounds[row]);
    return blocks[layers - 1](gather(x, wanted), x, attentionPattern(ofWanted(from), ofWanted(to), heads));
  };
}

function transformerBlock(
  parameters: Parameters,
  name: string,
  settings: TransformerSettings,
): (x: Tensor, context: Tensor, pattern: AttentionPattern) => Tensor {
  const { dim, inner, dropout: rate } = settings;
  const [query, key, value, merge] = ["query", "key", "value", "merge"].map((part) =>
    linear(parameters, `${name}.${part}`, dim, dim, settings),
  );
  const widen = linear(parameters, `${name}.widen`, dim, inner, settings);
  const narrow = linear(parameters, `${name}.narrow`, inner, dim, settings);
  const [firstNorm, secondNorm] = [1, 2].map((number) => layerNorm(parameters, `${name}.norm${number}`, dim));
  return (x, context, pattern) => {
    const attended = merge(attention(query(x), key(context), value(context), pattern, rate));
    const mixed = firstNorm(add(x, dropout(attended, rate)));
    return secondNorm(add(mixed, dropout(narrow(gelu(widen(mixed))), rate)));
  };
}

export interface Recurrent {
  /** The state after every row of the sequences `start[s] … start[s + 1])`. `lastOf(start)` finds the final ones. */
  (x: Tensor, start: Int32Array): Tensor;
  /** The two halves of the layer, for callers that tabulate the input's product. */
  input: Linear;
  run(projected: Tensor, start: Int32Array): Tensor;
}

/** One GRU or LSTM layer. Its parameters start as U(±1/√width) unless `start` says otherwise. */
export function recurrent(
  parameters: Parameters,
  name: string,
  kind: Cell,
  inputs: number,
  width: number,
  start: Start = {},
): Recurrent {
  const plain = { weight: uniform(width ** -0.5), bias: uniform(width ** -0.5), ...start };
  const input = linear(parameters, `${name}.input`, inputs, GATES[kind] * width, plain);
  const { weight, bias } = linear(parameters, `${name}.hidden`, width, GATES[kind] * width, plain);
  const run: Recurrent["run"] = (projected, sequences) => recurrence(kind, projected, sequences, weight, bias);
  return Object.assign((x: Tensor, sequences: Int32Array) => run(input(x), sequences), { input, run });
}

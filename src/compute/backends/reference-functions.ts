import { Binary, Unary } from "./kernels.js";

export const sigmoid = (x: number): number => 1 / (1 + Math.exp(-x));

const normalDensity = (x: number): number => Math.exp((-x * x) / 2) / Math.sqrt(2 * Math.PI);

/** Φ(x) = ½ + φ(x)·(x + x³/3 + x⁵/(3·5) + …) */
function normalDistribution(x: number): number {
  if (Math.abs(x) > 9) return x > 0 ? 1 : 0;
  let sum = 0;
  for (let term = x, odd = 3; Math.abs(term) > 1e-17 * Math.abs(sum); term *= (x * x) / odd, odd += 2) sum += term;
  return 0.5 + normalDensity(x) * sum;
}

/** Each function and its derivative. */
export const UNARY: Record<Unary, [value: (x: number) => number, slope: (x: number) => number]> = {
  [Unary.Relu]: [(x) => Math.max(0, x), (x) => (x > 0 ? 1 : 0)],
  [Unary.LeakyRelu]: [(x) => Math.max(0.01 * x, x), (x) => (x > 0 ? 1 : 0.01)],
  [Unary.Tanh]: [Math.tanh, (x) => 1 - Math.tanh(x) ** 2],
  [Unary.Sigmoid]: [sigmoid, (x) => sigmoid(x) * sigmoid(-x)],
  [Unary.Gelu]: [(x) => x * normalDistribution(x), (x) => normalDistribution(x) + x * normalDensity(x)],
  [Unary.Exp]: [Math.exp, Math.exp],
  [Unary.Log]: [Math.log, (x) => 1 / x],
  [Unary.Softplus]: [(x) => Math.max(0, x) + Math.log1p(Math.exp(-Math.abs(x))), sigmoid],
  [Unary.Abs]: [Math.abs, Math.sign],
  [Unary.Rsqrt]: [(x) => x ** -0.5, (x) => -0.5 * x ** -1.5],
};

export const BINARY: Record<Binary, (a: number, b: number) => number> = {
  [Binary.Add]: (a, b) => a + b,
  [Binary.Subtract]: (a, b) => a - b,
  [Binary.Multiply]: (a, b) => a * b,
  [Binary.Divide]: (a, b) => a / b,
};

/** 24 random bits for a position: a Weyl sequence through the mixing steps of MurmurHash3. */
export function positionHash(position: number, seed: number): number {
  let hash = (Math.imul(position, 0x9e3779b1) + seed) | 0;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35) >>> 8;
}

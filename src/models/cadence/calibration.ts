import { mean } from "../../runtime/arrays.js";

/** Turns a ranking score into a probability: σ(slope·score + perSize·size + base), `size` being per customer. */
export type Calibration = readonly [slope: number, perSize: number, base: number];

export interface Outcome {
  score: number;
  size: number;
  weight: number;
  happened: boolean;
}

const UNCHANGED: Calibration = [1, 0, 0];

/** How strongly a fit is drawn to {@link UNCHANGED}: this decides where there are few outcomes, and not otherwise. */
const PRIOR_STRENGTH = 5;

/** A slope must stay positive, or the probabilities would reverse the ranking. */
const SMALLEST_SLOPE = 0.1;

/** The fit ends when a round moves the coefficients by less than this. */
const SETTLED = 1e-4;

export const sigmoid = (logit: number): number => 1 / (1 + Math.exp(-logit));

export function calibrated([slope, perSize, base]: Calibration, score: number, size: number): number {
  return sigmoid(slope * score + perSize * size + base);
}

/** Logistic regression by Newton's method, with the inputs centred so that one coefficient at a time converges. */
export function fitCalibration(outcomes: readonly Outcome[]): Calibration {
  if (outcomes.length === 0) return UNCHANGED;
  const meanOf = (key: "score" | "size" | "weight"): number => mean(outcomes.map((outcome) => outcome[key]));
  const [centres, meanWeight] = [[meanOf("score"), meanOf("size")], meanOf("weight")];
  const inputs = [
    outcomes.map(({ score }) => score - centres[0]),
    outcomes.map(({ size }) => size - centres[1]),
    outcomes.map(() => 1),
  ];
  const logits = outcomes.map(({ score }) => score);
  const changes = [0, 0, 0];
  for (let round = 0, moved = Infinity; round < 40 && moved > SETTLED; round++) {
    moved = 0;
    for (const [coefficient, input] of inputs.entries()) {
      let gradient = -PRIOR_STRENGTH * changes[coefficient];
      let curvature = PRIOR_STRENGTH;
      for (let row = 0; row < outcomes.length; row++) {
        const probability = sigmoid(logits[row]);
        const pull = (outcomes[row].weight / meanWeight) * input[row];
        gradient += pull * (Number(outcomes[row].happened) - probability);
        curvature += pull * probability * (1 - probability) * input[row];
      }
      const lowest = coefficient === 0 ? Math.max(-0.5, SMALLEST_SLOPE - 1 - changes[0]) : -0.5;
      const step = Math.max(lowest, Math.min(0.5, gradient / curvature));
      changes[coefficient] += step;
      moved += Math.abs(step);
      for (let row = 0; row < logits.length; row++) logits[row] += step * input[row];
    }
  }
  return [1 + changes[0], changes[1], changes[2] - changes[0] * centres[0] - changes[1] * centres[1]];
}

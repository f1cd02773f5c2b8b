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
  for (let round = 0; round < 40; round++) {
    inputs.forEach((input, coefficient) => {
      let [gradient, curvature] = [-PRIOR_STRENGTH * changes[coefficient], PRIOR_STRENGTH];
      outcomes.forEach(({ happened, weight }, row) => {
        const probability = sigmoid(logits[row]);
        gradient += (weight / meanWeight) * (Number(happened) - probability) * input[row];
        curvature += (weight / meanWeight) * probability * (1 - probability) * input[row] ** 2;
      });
      const lowest = coefficient === 0 ? Math.max(-0.5, SMALLEST_SLOPE - 1 - changes[0]) : -0.5;
      const step = Math.max(lowest, Math.min(0.5, gradient / curvature));
      changes[coefficient] += step;
      input.forEach((value, row) => (logits[row] += step * value));
    });
  }
  return [1 + changes[0], changes[1], changes[2] - changes[0] * centres[0] - changes[1] * centres[1]];
}

import type { Random } from "../runtime/random.js";
import { differentiate } from "./autograd.js";
import { matmul } from "./operations/products.js";
import { reshape } from "./operations/shapes.js";
import { kernels, lasting, type Tensor } from "./tensor.js";

export interface OptimizerSettings {
  learningRate: number;
  /** "adam" by default. */
  method?: keyof typeof METHODS;
  /** L2 decay: this times each weight is added to its gradient. */
  weightDecay?: number;
  /** Gradients are scaled down together until their norm is at most this. */
  maxGradientNorm?: number;
}

/** RMSProp is Adam with no momentum and no correction for the averages' start at zero. */
const METHODS = {
  adam: { beta1: 0.9, beta2: 0.999, epsilon: 1e-8, corrected: true },
  rmsprop: { beta1: 0, beta2: 0.9, epsilon: 1e-5, corrected: false },
};

function squaredNorm(x: Tensor | undefined): number {
  if (!x) return 0;
  return matmul(reshape(x, 1, x.data.length), reshape(x, x.data.length, 1)).data[0];
}

/** Updates a group of parameters. All others are frozen in its steps, and cost no backward pass. */
export class Optimizer {
  /** May be changed between steps. */
  learningRate: number;
  private readonly moments: { mean: Tensor; square: Tensor; steps: number }[];

  constructor(
    private readonly parameters: readonly Tensor[],
    private readonly settings: OptimizerSettings,
  ) {
    this.learningRate = settings.learningRate;
    this.moments = parameters.map(({ rows, columns }) => ({
      mean: lasting(rows, columns),
      square: lasting(rows, columns),
      steps: 0,
    }));
  }

  /** Takes one step down `loss`, with dropout drawn from `random`, and returns the loss before the step. */
  step(loss: () => Tensor, random: Random): number {
    const { method = "adam", weightDecay = 0, maxGradientNorm } = this.settings;
    const { beta1, beta2, epsilon, corrected } = METHODS[method];
    return differentiate(this.parameters, random, loss, (value, gradients) => {
      const norm = maxGradientNorm && Math.sqrt(gradients.reduce((sum, gradient) => sum + squaredNorm(gradient), 0));
      const scale = norm ? Math.min(1, maxGradientNorm / norm) : 1;
      gradients.forEach((gradient, index) => {
        if (!gradient) return;
        const { mean, square } = this.moments[index];
        const steps = ++this.moments[index].steps;
        const [meanShare, rootShare] = corrected ? [1 - beta1 ** steps, Math.sqrt(1 - beta2 ** steps)] : [1, 1];
        const stepSize = (this.learningRate * rootShare) / meanShare;
        const rule = [scale, weightDecay, 1 - beta1, 1 - beta2, stepSize, epsilon * rootShare] as const;
        kernels().adam(this.parameters[index], mean, square, gradient, ...rule);
      });
      return value;
    });
  }
}

import { createHash } from "node:crypto";
import { xoroshiro128plus, type RandomGenerator } from "pure-rand";

/** The seed of `train`, `evaluate` and `tune` where none is given. */
export const DEFAULT_SEED = 1;

/** A seeded stream of random numbers. Streams of one seed with different purposes are independent. */
export class Random {
  private readonly generator: RandomGenerator;

  constructor(seed: number, purpose: string) {
    const digest = createHash("sha256").update(`${seed}/${purpose}`).digest();
    this.generator = xoroshiro128plus.fromState([0, 4, 8, 12].map((offset) => digest.readInt32LE(offset)));
  }

  /** 32 random bits, as an unsigned integer. */
  bits(): number {
    return this.generator.unsafeNext() >>> 0;
  }

  /** Uniform on (0, 1). */
  uniform(): number {
    return (this.bits() + 0.5) / 2 ** 32;
  }

  /** A whole number in [0, bound). */
  below(bound: number): number {
    return Math.floor(this.uniform() * bound);
  }

  /** Standard normal, by the Box–Muller transform. */
  normal(): number {
    return Math.sqrt(-2 * Math.log(this.uniform())) * Math.cos(2 * Math.PI * this.uniform());
  }

  /** Shuffles in place. */
  shuffle<List extends { length: number; [index: number]: unknown }>(list: List): List {
    for (let end = list.length - 1; end > 0; end--) {
      const other = this.below(end + 1);
      const moved = list[end];
      list[end] = list[other];
      list[other] = moved;
    }
    return list;
  }
}

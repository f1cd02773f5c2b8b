/** Rows are read in blocks of this many: fetching single rows at random would cost more than learning from them. */
export const BLOCK = 8;

const ROWS_PER_PAGE = 512 * BLOCK;

/** A growing table of numbers. It grows by pages, so that nothing is ever copied. */
export class Rows {
  length = 0;
  readonly pages: Float32Array[] = [];

  constructor(readonly width: number) {}

  push(row: Float32Array): void {
    if (this.length % ROWS_PER_PAGE === 0) this.pages.push(new Float32Array(ROWS_PER_PAGE * this.width));
    this.pages[this.pages.length - 1].set(row, (this.length++ % ROWS_PER_PAGE) * this.width);
  }

  /** Takes over the full pages of another table, which may have come from another thread, and copies the rest. */
  append({ pages, length }: Rows): void {
    const full = Math.floor(length / ROWS_PER_PAGE);
    this.pages.unshift(...pages.slice(0, full));
    this.length += full * ROWS_PER_PAGE;
    for (let row = 0; row < length % ROWS_PER_PAGE; row++) {
      this.push(pages[full].subarray(row * this.width, (row + 1) * this.width));
    }
  }

  /** Copies the chosen blocks, one after another, into `target`. */
  copyBlocks(blocks: Int32Array, target: Float32Array | Float64Array): void {
    const size = BLOCK * this.width;
    blocks.forEach((block, position) => {
      const start = ((block * BLOCK) % ROWS_PER_PAGE) * this.width;
      target.set(
        this.pages[Math.floor((block * BLOCK) / ROWS_PER_PAGE)].subarray(start, start + size),
        position * size,
      );
    });
  }
}

/** Rows of features, each with whether it came true, a log-odds to start from, and its weight in the loss. */
export class Examples {
  readonly features: Rows;
  readonly outcomes = new Rows(3);
  private readonly outcome = new Float32Array(3);

  constructor(width: number) {
    this.features = new Rows(width);
  }

  add(features: Float32Array, happened: boolean, start: number, weight = 1): void {
    this.features.push(features);
    this.outcome[0] = Number(happened);
    this.outcome[1] = start;
    this.outcome[2] = weight;
    this.outcomes.push(this.outcome);
  }

  append({ features, outcomes }: Examples): void {
    this.features.append(features);
    this.outcomes.append(outcomes);
  }
}

/** Rows are read in blocks of this many: fetching single rows at random would cost more than learning from them. */
export const BLOCK = 8;

const ROWS_PER_PAGE = 2048 * BLOCK;

/** A growing table of numbers. It grows by pages, so that nothing is ever copied. */
export class Rows {
  length = 0;
  private readonly pages: Float32Array[] = [];

  constructor(readonly width: number) {}

  push(row: Float32Array): void {
    if (this.length % ROWS_PER_PAGE === 0) this.pages.push(new Float32Array(ROWS_PER_PAGE * this.width));
    this.pages[this.pages.length - 1].set(row, (this.length++ % ROWS_PER_PAGE) * this.width);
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

import { LINE_FLOATS, type Backend, type Floats } from "./backends/kernels.js";

const SMALLEST_CHUNK = 2 ** 22;

/** Hands out memory from a few large arrays and takes it back wholesale, so that a training step allocates none. */
export class Arena {
  private readonly chunks: Floats[] = [];
  private used: number[] = [];
  private readonly allocate: Backend["allocate"];

  constructor(readonly backend: Backend) {
    this.allocate = backend.workspace?.() ?? backend.allocate;
  }

  /** The contents are arbitrary. */
  take(length: number): Floats {
    let index = this.chunks.findIndex((chunk, position) => (this.used[position] ?? 0) + length <= chunk.length);
    if (index < 0) {
      // Room for larger batches to come: pages that are never touched cost no memory.
      index = this.chunks.push(this.allocate(Math.max(SMALLEST_CHUNK, Math.min(2 * length, 2 ** 31)))) - 1;
    }
    const begin = this.used[index] ?? 0;
    this.used[index] = begin + Math.ceil(length / LINE_FLOATS) * LINE_FLOATS;
    return this.chunks[index].subarray(begin, begin + length);
  }

  /** Returns a function that takes back all that is handed out from now on. */
  mark(): () => void {
    const used = [...this.used];
    return () => (this.used = used);
  }
}

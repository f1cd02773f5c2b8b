/** A list of numbers that grows, outside the JavaScript heap. */
export class NumberList<Data extends Int32Array | Float32Array> {
  length = 0;
  private data: Data;

  constructor(private readonly type: new (length: number) => Data) {
    this.data = new type(16);
  }

  push(value: number): void {
    if (this.length === this.data.length) {
      const full = this.data;
      (this.data = new this.type(4 * full.length)).set(full); // Memory that is never written costs nothing.
    }
    this.data[this.length++] = value;
  }

  toArray(): Data {
    return this.data.subarray(0, this.length) as Data;
  }
}

import { readFileSync } from "node:fs";
import { compiledKernels, prebuilt, type Backend, type FlatArgument } from "./kernels.js";

/** See native/hosts/wasm.cpp. */
interface Module {
  memory: { buffer: ArrayBuffer; grow(pages: number): void };
  heap(): number;
  argumentSlots(): number;
  kernelName(number: number): number;
  call(number: number, count: number): number;
}

/** TypeScript declares this only together with the browser's globals. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { exports: Module };
};

/** `Argument` in native/interface.h. */
const SLOT = { size: 24, value: 0, kind: 8, written: 12, data: 16 };
const PAGE = 65536;

const kindOf = (value: FlatArgument): number =>
  typeof value === "number" ? 0 : value instanceof Float32Array ? 1 : value instanceof Int32Array ? 2 : 3;
const bytesOf = (array: ArrayBufferView): Uint8Array =>
  new Uint8Array(array.buffer, array.byteOffset, array.byteLength);

/**
 * Each call copies its arrays into the module's memory, and its results back. That costs a little time, and lets
 * tensors be ordinary arrays that the garbage collector frees.
 */
export function wasmBackends(): Backend[] {
  let module: Module;
  try {
    module = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(prebuilt("kernels.wasm")))).exports;
  } catch {
    return [];
  }
  const { memory } = module;
  const [heap, firstSlot] = [module.heap(), module.argumentSlots()];

  function text(address: number): string {
    const rest = Buffer.from(memory.buffer, address);
    return rest.toString("utf8", 0, rest.indexOf(0));
  }

  function call(number: number, values: FlatArgument[]): string | undefined {
    let end = heap;
    const addresses = new Map<ArrayBufferView, number>();
    for (const value of values) {
      if (typeof value === "number" || addresses.has(value)) continue;
      addresses.set(value, end);
      end += Math.ceil(value.byteLength / 16) * 16;
    }
    if (end > memory.buffer.byteLength) memory.grow(Math.ceil((end - memory.buffer.byteLength) / PAGE));
    const [bytes, slots] = [new Uint8Array(memory.buffer), new DataView(memory.buffer, firstSlot)];
    for (const [array, address] of addresses) bytes.set(bytesOf(array), address);
    values.forEach((value, position) => {
      const slot = position * SLOT.size;
      slots.setFloat64(slot + SLOT.value, typeof value === "number" ? value : value.length, true);
      slots.setInt32(slot + SLOT.kind, kindOf(value), true);
      slots.setUint32(slot + SLOT.data, typeof value === "number" ? 0 : addresses.get(value)!, true);
      slots.setInt32(slot + SLOT.written, 0, true);
    });
    const error = module.call(number, values.length);
    if (error) return text(error);
    values.forEach((value, position) => {
      if (typeof value === "number" || !slots.getInt32(position * SLOT.size + SLOT.written, true)) return;
      bytesOf(value).set(new Uint8Array(memory.buffer, addresses.get(value), value.byteLength));
    });
  }

  const functions: Parameters<typeof compiledKernels>[0] = {};
  for (let number = 0; module.kernelName(number); number++) {
    functions[text(module.kernelName(number))] = (...values) => call(number, values);
  }
  return [{ name: "wasm", kernels: compiledKernels(functions), allocate: (length) => new Float32Array(length) }];
}

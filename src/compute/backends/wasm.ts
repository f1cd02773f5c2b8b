import { readFileSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { compiledKernels, prebuilt, type Backend, type FlatArgument } from "./kernels.js";

/** See native/hosts/wasm.cpp. */
interface Module {
  heap(): number;
  argumentSlots(): number;
  kernelName(number: number): number;
  setThreads(count: number): void;
  call(number: number, count: number, end: number): number;
}

interface Memory {
  buffer: SharedArrayBuffer;
  grow(pages: number): void;
}

/** TypeScript declares this only together with the browser's globals. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: Module };
  Memory: new (pages: { initial: number; maximum: number; shared: true }) => Memory;
};

/** `Argument` in native/interface.h. */
const SLOT = { size: 24, value: 0, kind: 8, written: 12, data: 16 };
const PAGE = 65536;
const STACK = 2 ** 19;
const MOST_THREADS = 16;
/** Half of all that WebAssembly can address. The rest is for the arrays that are copied. */
const WORKSPACE_END = 2 ** 31;

/** A helper thread: another instance on the same memory, with a stack of its own. */
const HELPER = `import { workerData } from "node:worker_threads";
  const { code, memory, thread, stack } = workerData;
  const { exports } = new WebAssembly.Instance(code, { env: { memory, spawn() {} } });
  exports.__stack_pointer.value = stack;
  exports.help(thread);`;

const kindOf = (value: FlatArgument): number =>
  typeof value === "number" ? 0 : value instanceof Float32Array ? 1 : value instanceof Int32Array ? 2 : 3;
const bytesOf = (array: ArrayBufferView): Uint8Array =>
  new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
const aligned = (bytes: number): number => Math.ceil(bytes / 64) * 64;

/**
 * The heap holds the helpers' stacks, then the arena. A call copies any other array in behind them, and its results
 * back, which lets such arrays be ordinary ones that the garbage collector frees.
 */
function load(): Backend {
  const code = new WebAssembly.Module(readFileSync(prebuilt("kernels.wasm")));
  const memory = new WebAssembly.Memory({ initial: (2 * STACK) / PAGE, maximum: 2 ** 32 / PAGE - 1, shared: true });
  const module = new WebAssembly.Instance(code, { env: { memory, spawn } }).exports;
  const [heap, firstSlot] = [aligned(module.heap()), module.argumentSlots()];
  const workspaceStart = heap + MOST_THREADS * STACK;
  const ownBuffers = new WeakSet<ArrayBufferLike>();
  const stacks = new Map<number, number>();
  let workspaceEnd = workspaceStart;

  function spawn(thread: number): void {
    if (!stacks.has(thread)) stacks.set(thread, heap + (stacks.size + 1) * STACK);
    const workerData = { code, memory, thread, stack: stacks.get(thread) };
    new Worker(new URL(`data:text/javascript,${encodeURIComponent(HELPER)}`), { workerData, execArgv: [] }).unref();
  }

  function reaching(end: number): SharedArrayBuffer {
    if (end > memory.buffer.byteLength) memory.grow(Math.ceil((end - memory.buffer.byteLength) / PAGE));
    return memory.buffer;
  }

  function workspace(): Backend["allocate"] {
    workspaceEnd = workspaceStart;
    return (length) => {
      const [begin, end] = [workspaceEnd, workspaceEnd + aligned(4 * length)];
      if (end > WORKSPACE_END) return new Float32Array(length);
      ownBuffers.add(reaching(end));
      workspaceEnd = end;
      return new Float32Array(memory.buffer, begin, length);
    };
  }

  function text(address: number): string {
    const rest = Buffer.from(memory.buffer, address, 256);
    return rest.toString("utf8", 0, rest.indexOf(0));
  }

  function call(number: number, values: FlatArgument[]): string | undefined {
    let end = workspaceEnd;
    const copies = new Map<ArrayBufferView, number>();
    for (const value of values) {
      if (typeof value === "number" || copies.has(value) || ownBuffers.has(value.buffer)) continue;
      copies.set(value, end);
      end += aligned(value.byteLength);
    }
    const buffer = reaching(end);
    for (const [array, address] of copies) new Uint8Array(buffer, address, array.byteLength).set(bytesOf(array));
    const slots = new DataView(buffer, firstSlot);
    values.forEach((value, position) => {
      const slot = position * SLOT.size;
      slots.setFloat64(slot + SLOT.value, typeof value === "number" ? value : value.length, true);
      slots.setInt32(slot + SLOT.kind, kindOf(value), true);
      slots.setUint32(slot + SLOT.data, typeof value === "number" ? 0 : (copies.get(value) ?? value.byteOffset), true);
      slots.setInt32(slot + SLOT.written, 0, true);
    });
    const error = module.call(number, values.length, end);
    if (error) return text(error);
    values.forEach((value, position) => {
      if (typeof value === "number" || !slots.getInt32(position * SLOT.size + SLOT.written, true)) return;
      if (copies.has(value)) bytesOf(value).set(new Uint8Array(buffer, copies.get(value), value.byteLength));
    });
  }

  const functions: Parameters<typeof compiledKernels>[0] = {};
  for (let number = 0; module.kernelName(number); number++) {
    functions[text(module.kernelName(number))] = (...values) => call(number, values);
  }
  return {
    name: "wasm",
    kernels: compiledKernels(functions),
    allocate: (length) => new Float32Array(length),
    workspace,
    setThreads: (count) => module.setThreads(Math.min(count, MOST_THREADS)),
  };
}

let loaded: Backend | undefined;

/** None where WebAssembly, or its SIMD and threads, are missing. */
export function wasmBackends(): Backend[] {
  try {
    return [(loaded ??= load())];
  } catch {
    return [];
  }
}

import { InputError } from "../runtime/errors.js";
import type { Backend } from "./backends/kernels.js";
import { nativeBackends } from "./backends/native.js";
import { reference } from "./backends/reference.js";
import { passesSelfCheck } from "./backends/self-check.js";
import { wasmBackends } from "./backends/wasm.js";
import { usableCores } from "./cores.js";

/** A training step is too short to keep more threads than this busy. */
const MOST_DEFAULT_THREADS = 16;

let current: Backend | undefined;
let chosenThreads: number | undefined;

/** The backends that work on this machine, fastest first. Each is loaded only when the iteration reaches it. */
export function* availableBackends(): Generator<Backend> {
  for (const load of [nativeBackends, wasmBackends]) {
    for (const candidate of load()) if (passesSelfCheck(candidate)) yield candidate;
  }
  yield reference;
}

/** "native" stands for the best instruction set. */
function findBackend(name: string | undefined): Backend {
  const names: string[] = [];
  for (const candidate of availableBackends()) {
    if (!name || candidate.name === name || candidate.name.startsWith(`${name}-`)) return candidate;
    names.push(candidate.name);
  }
  throw new InputError(`BASKETCAST_BACKEND=${name} is not available here. Unset it, or choose ${names.join(", ")}.`);
}

function checkedThreads(count: number, shown: string): number {
  if (Number.isInteger(count) && count >= 1) return count;
  throw new InputError(`${shown} is not a number of threads. Give a whole number from 1 up.`);
}

/** How many threads work may use: what `setThreads` or BASKETCAST_THREADS says, or one per usable core. */
export function threadCount(): number {
  const text = process.env.BASKETCAST_THREADS;
  const wanted = chosenThreads ?? (text ? checkedThreads(Number(text), `BASKETCAST_THREADS=${text}`) : undefined);
  return wanted ?? Math.min(usableCores(), MOST_DEFAULT_THREADS);
}

/** Switches to a backend by name, or back to the default. Tensors belong to the backend that they were made on. */
export function useBackend(name = process.env.BASKETCAST_BACKEND): Backend {
  const found = findBackend(name);
  found.setThreads?.(threadCount());
  return (current = found);
}

/** The backend in use: the fastest that works here, unless BASKETCAST_BACKEND names another. */
export function backend(): Backend {
  return current ?? useBackend();
}

/** "native-avx512bf16", "native-avx512", "native-avx2", "native-sse2", "native-neon", "wasm" or "reference". */
export function backendName(): string {
  return backend().name;
}

/** Sets how many threads the kernels use; `undefined` restores the default. Results do not depend on it. */
export function setThreads(count: number | undefined): void {
  if (count === chosenThreads) return;
  chosenThreads = count === undefined ? undefined : checkedThreads(count, String(count));
  current?.setThreads?.(threadCount());
}

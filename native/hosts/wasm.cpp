// The WebAssembly module. The caller puts arrays on the heap, fills in `arguments`, and calls a kernel by number.
// Helper threads are further instances on the same memory.
#include "pool.h"

#define EXPORT(name) extern "C" __attribute__((export_name(#name))) auto name

extern "C" char __heap_base;

static Argument argumentList[MOST_ARGUMENTS];
static float* unused;  // where the heap's arrays end

static float* scratch(Team&, Size floats) {
  constexpr Size PAGE = 65536;
  const Size missing = (uintptr_t(unused) + 4 * floats) / PAGE + 1 - __builtin_wasm_memory_size(0);
  return missing <= 0 || __builtin_wasm_memory_grow(0, missing) != SIZE_MAX ? unused : nullptr;
}

static constinit Pool pool(scratch);

EXPORT(heap)()->char* { return &__heap_base; }
EXPORT(argumentSlots)()->Argument* { return argumentList; }
EXPORT(kernelName)(int number)->const char* { return kernels_wasm[number].name; }
EXPORT(setThreads)(int count)->void { pool.resize(count); }
EXPORT(help)(Thread* thread)->void { pool.work(), thread->running = false; }

EXPORT(call)(int number, int count, float* end)->Error {
  unused = end;
  return kernels_wasm[number].call(pool, argumentList, count);
}

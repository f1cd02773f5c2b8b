// The WebAssembly module. The caller copies arrays to the heap, fills in `arguments`, and calls a kernel by number.
#include "../interface.h"

#define EXPORT(name) extern "C" __attribute__((export_name(#name))) auto name

extern "C" char __heap_base;

static Argument argumentList[MOST_ARGUMENTS];
alignas(64) static float scratch[SCRATCH_FLOATS];

EXPORT(heap)()->char* { return &__heap_base; }
EXPORT(argumentSlots)()->Argument* { return argumentList; }
EXPORT(kernelName)(int number)->const char* { return kernels_wasm[number].name; }

EXPORT(call)(int number, int count)->Error {
  Team alone = {1, scratch, nullptr};
  return kernels_wasm[number].call(alone, argumentList, count);
}

// What a host (the Node-API addon or the WebAssembly module) and the kernels know of each other.
#pragma once
#include <stdint.h>

using Size = int64_t;

// Null on success.
using Error = const char*;

// One JavaScript argument. The layout is mirrored in src/compute/backends/wasm.ts.
struct Argument {
  enum Kind : int32_t { NUMBER, FLOATS, INTEGERS, OTHER };
  double value;  // the number, or the length of the array
  Kind kind;
  int32_t written;  // set for the arrays that the kernel writes to
  void* data;
};

constexpr int MOST_ARGUMENTS = 32;
constexpr Error OUT_OF_MEMORY = "out of memory";

// The threads and the working memory that a kernel may use.
struct Team {
  using Task = void (*)(const void* context, Size index);
  int threads;
  // Memory that lasts until the kernel returns, or null. A kernel asks at most once.
  float* (*scratch)(Team& team, Size floats);
  // Calls task(context, 0 … count − 1), in any order and on any thread, and returns when all are done.
  void (*run)(Team& team, Size count, Task task, const void* context);
};

struct Kernel {
  const char* name;
  Error (*call)(Team& team, Argument* arguments, int count);
};

// kernels.cpp is compiled once per instruction set. Each list ends with a null name.
extern "C" const Kernel kernels_avx512bf16[], kernels_avx512[], kernels_avx2[], kernels_sse2[], kernels_neon[], kernels_wasm[];

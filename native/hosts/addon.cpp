// The Node-API addon: { kernels: { [instruction set]: { [name]: function } }, setThreads, prepare }.
// Every JavaScript thread that loads it gets a pool of its own.
#define NAPI_VERSION 8
#include <node_api.h>
#include <stdlib.h>

#include "pool.h"

// The addon does without the C++ library, where this would come from.
inline void* operator new(size_t, void* place) { return place; }

namespace {

// A pool whose working memory grows to the most that a kernel has asked for.
struct NativePool : Pool {
  void* memory = nullptr;
  Size floats = -1;

  NativePool() : Pool(reserve) {}
  ~NativePool() { resize(1), free(memory); }

  static float* reserve(Team& team, Size floats) {
    NativePool& pool = static_cast<NativePool&>(team);
    if (floats > pool.floats) {
      free(pool.memory);
      pool.memory = malloc(2 * floats * sizeof(float) + 64);
      pool.floats = pool.memory ? 2 * floats : -1;
    }
    return pool.memory ? static_cast<float*>(__builtin_align_up(pool.memory, 64)) : nullptr;
  }
};

Pool& poolOf(napi_env env) {
  void* pool;
  napi_get_instance_data(env, &pool);
  return *static_cast<NativePool*>(pool);
}

Argument toArgument(napi_env env, napi_value value) {
  Argument argument = {0, Argument::NUMBER, false, nullptr};
  if (napi_get_value_double(env, value, &argument.value) == napi_ok) return argument;
  napi_typedarray_type type;
  size_t length;
  argument.kind = Argument::OTHER;
  if (napi_get_typedarray_info(env, value, &type, &length, &argument.data, nullptr, nullptr) != napi_ok)
    return argument;
  if (type == napi_float32_array) argument.kind = Argument::FLOATS;
  if (type == napi_int32_array) argument.kind = Argument::INTEGERS;
  argument.value = length;
  return argument;
}

Argument firstArgument(napi_env env, napi_callback_info info) {
  size_t count = 1;
  napi_value value;
  napi_get_cb_info(env, info, &count, &value, nullptr, nullptr);
  return toArgument(env, value);
}

// Returns undefined, or what was wrong with the arguments.
napi_value callKernel(napi_env env, napi_callback_info info) {
  size_t count = MOST_ARGUMENTS;
  napi_value values[MOST_ARGUMENTS], result = nullptr;
  void* kernel;
  napi_get_cb_info(env, info, &count, values, nullptr, &kernel);
  Error error = "too many arguments";
  if (count <= MOST_ARGUMENTS) {
    Argument arguments[MOST_ARGUMENTS];
    for (size_t i = 0; i < count; i++) arguments[i] = toArgument(env, values[i]);
    WithoutDenormals mode;
    error = static_cast<const Kernel*>(kernel)->call(poolOf(env), arguments, count);
  }
  if (error) napi_create_string_utf8(env, error, NAPI_AUTO_LENGTH, &result);
  return result;
}

napi_value setThreads(napi_env env, napi_callback_info info) {
  double count = firstArgument(env, info).value;
  poolOf(env).resize(count > Pool::MOST_THREADS ? Pool::MOST_THREADS : count >= 1 ? int(count) : 1);
  return nullptr;
}

// Readies a new array for the kernels, and returns how many of its floats come before the next cache line.
napi_value prepare(napi_env env, napi_callback_info info) {
  Argument array = firstArgument(env, info);
  if (array.kind == Argument::FLOATS) preferLargePages(array.data, array.value * sizeof(float));
  napi_value result;
  napi_create_uint32(env, -uintptr_t(array.data) % 64 / sizeof(float), &result);
  return result;
}

void addFunction(napi_env env, napi_value object, const char* name, napi_callback callback,
                 const void* data = nullptr) {
  napi_value function;
  napi_create_function(env, name, NAPI_AUTO_LENGTH, callback, const_cast<void*>(data), &function);
  napi_set_named_property(env, object, name, function);
}

napi_value addObject(napi_env env, napi_value object, const char* name) {
  napi_value child;
  napi_create_object(env, &child);
  napi_set_named_property(env, object, name, child);
  return child;
}

void freePool(napi_env, void* pool, void*) {
  static_cast<NativePool*>(pool)->~NativePool();
  free(pool);
}

}  // namespace

NAPI_MODULE_INIT() {
  void* memory = malloc(sizeof(NativePool));
  if (!memory) return napi_throw_error(env, nullptr, OUT_OF_MEMORY), nullptr;
  napi_set_instance_data(env, new (memory) NativePool, freePool, nullptr);

  addFunction(env, exports, "setThreads", setThreads);
  addFunction(env, exports, "prepare", prepare);
  napi_value sets = addObject(env, exports, "kernels");
  for (const InstructionSet& set : INSTRUCTION_SETS) {
    if (!set.supported()) continue;
    napi_value functions = addObject(env, sets, set.name);
    for (const Kernel* kernel = set.kernels; kernel->name; kernel++)
      addFunction(env, functions, kernel->name, callKernel, kernel);
  }
  return exports;
}

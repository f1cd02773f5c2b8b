// The little that differs between operating systems and processors.
#pragma once
#include "../interface.h"

#if defined(_WIN32)
#include <windows.h>

struct Thread {
  HANDLE handle;
  template <class Worker>
  bool start(Worker* worker) {
    auto enter = [](void* self) -> DWORD { return static_cast<Worker*>(self)->work(), 0; };
    return (handle = CreateThread(nullptr, 0, enter, worker, 0, nullptr));
  }
  void join() { WaitForSingleObject(handle, INFINITE), CloseHandle(handle); }
  static void yield() { SwitchToThread(); }
};

struct Monitor {
  SRWLOCK mutex = SRWLOCK_INIT;
  CONDITION_VARIABLE condition = CONDITION_VARIABLE_INIT;
  void lock() { AcquireSRWLockExclusive(&mutex); }
  void unlock() { ReleaseSRWLockExclusive(&mutex); }
  void wait() { SleepConditionVariableSRW(&condition, &mutex, INFINITE, 0); }
  void wakeAll() { WakeAllConditionVariable(&condition); }
};
#elif defined(__wasm__)
// Starts a JavaScript worker that calls the export `help` with this thread.
extern "C" __attribute__((import_name("spawn"))) void spawn(void* thread);

struct Thread {
  _Atomic(bool) running;
  bool start(void*) { return running = true, spawn(this), true; }
  void join() {
    while (running) {}
  }
  static void yield() {}
};

struct Monitor {
  _Atomic(bool) locked = false;
  _Atomic(int) wakings = 0;
  void lock() {
    while (__c11_atomic_exchange(&locked, true, __ATOMIC_SEQ_CST)) {}
  }
  void unlock() { locked = false; }
  void wait() {
    const int seen = wakings;
    unlock();
    __builtin_wasm_memory_atomic_wait32((int*)&wakings, seen, -1);
    lock();
  }
  void wakeAll() { wakings++, __builtin_wasm_memory_atomic_notify((int*)&wakings, -1); }
};
#else
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

struct Thread {
  pthread_t handle;
  template <class Worker>
  bool start(Worker* worker) {
    auto enter = [](void* self) -> void* { return static_cast<Worker*>(self)->work(), nullptr; };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 20);  // for the kernels' tiles: some systems' default is too small
    const bool started = pthread_create(&handle, &attributes, enter, worker) == 0;
    pthread_attr_destroy(&attributes);
    return started;
  }
  void join() { pthread_join(handle, nullptr); }
  static void yield() { sched_yield(); }
};

struct Monitor {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
  void lock() { pthread_mutex_lock(&mutex); }
  void unlock() { pthread_mutex_unlock(&mutex); }
  void wait() { pthread_cond_wait(&condition, &mutex); }
  void wakeAll() { pthread_cond_broadcast(&condition); }
};
#endif

// A training step sweeps over far more memory than the processor can map in small pages.
inline void preferLargePages(void* data, Size bytes) {
#if defined(__linux__)
  char *begin = __builtin_align_up(static_cast<char*>(data), 1 << 16), *end = static_cast<char*>(data) + bytes;
  if (bytes >= 1 << 21) madvise(begin, __builtin_align_down(end, 1 << 16) - begin, MADV_HUGEPAGE);
#endif
}

struct InstructionSet {
  const char* name;
  const Kernel* kernels;
  bool (*supported)();
};

#if defined(__x86_64__)
#include <cpuid.h>

// Whether the processor has AVX2, FMA and `features`, and the operating system saves `registers`.
inline bool hasFeatures(unsigned features, unsigned registers) {
  constexpr unsigned BASIC = bit_OSXSAVE | bit_AVX | bit_FMA;
  unsigned a, b, c, d;
  if (!__get_cpuid(1, &a, &b, &c, &d) || (c & BASIC) != BASIC) return false;
  asm volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
  if ((a & registers) != registers) return false;
  features |= bit_AVX2 | bit_BMI | bit_BMI2;
  return __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & features) == features;
}

inline bool hasAvx512() {
  return hasFeatures(bit_AVX512F | bit_AVX512DQ | bit_AVX512CD | bit_AVX512BW | bit_AVX512VL, 0xe6);
}

// The gain over floats has been measured on AMD's processors alone, so the others keep to floats.
inline bool hasFastBfloat16() {
  unsigned a, b, c, d;
  if (!hasAvx512() || !__get_cpuid(0, &a, &b, &c, &d) || b != signature_AMD_ebx) return false;
  return __get_cpuid_count(7, 1, &a, &b, &c, &d) && a & bit_AVX512BF16;
}

// Best first.
constexpr InstructionSet INSTRUCTION_SETS[] = {
    {"avx512bf16", kernels_avx512bf16, hasFastBfloat16},
    {"avx512", kernels_avx512, hasAvx512},
    {"avx2", kernels_avx2, [] { return hasFeatures(0, 0x06); }},
    {"sse2", kernels_sse2, [] { return true; }},
};

constexpr uint64_t FLUSH_DENORMALS = 0x8040;
inline uint64_t floatMode() { return __builtin_ia32_stmxcsr(); }
inline void setFloatMode(uint64_t mode) { __builtin_ia32_ldmxcsr(mode); }
inline void relax() { __builtin_ia32_pause(); }
#elif defined(__wasm__)
constexpr uint64_t FLUSH_DENORMALS = 0;
inline uint64_t floatMode() { return 0; }
inline void setFloatMode(uint64_t) {}
// There is no instruction to pause with, so this takes about as long as one.
inline void relax() {
  for (volatile int left = 32; left > 0;) left = left - 1;
}
#else
constexpr InstructionSet INSTRUCTION_SETS[] = {{"neon", kernels_neon, [] { return true; }}};

constexpr uint64_t FLUSH_DENORMALS = 1 << 24;
inline uint64_t floatMode() { return __builtin_arm_rsr64("fpcr"); }
inline void setFloatMode(uint64_t mode) { __builtin_arm_wsr64("fpcr", mode); }
inline void relax() { asm volatile("isb"); }
#endif

// Denormal numbers count as zero on this thread while it lives. They are many times slower, and JavaScript needs them.
struct WithoutDenormals {
  const uint64_t before = floatMode();
  WithoutDenormals() { setFloatMode(before | FLUSH_DENORMALS); }
  ~WithoutDenormals() { setFloatMode(before); }
};

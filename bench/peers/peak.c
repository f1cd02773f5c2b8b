// This processor's peak arithmetic rate: multiply-adds that touch no memory, on every thread at once.
// `peak THREADS` prints GFLOP/s as JSON. Build it with -O2 -march=native -ffp-contract=fast -pthread.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#if defined(__AVX512F__)
enum { LANES = 16, SUMS = 24 };
#elif defined(__AVX__)
enum { LANES = 8, SUMS = 12 };
#else
enum { LANES = 4, SUMS = 12 };
#endif
enum { ROUNDS = 20000000 };
typedef float Vector __attribute__((vector_size(4 * LANES)));
static volatile Vector sink;

// Enough independent sums to hide the instruction's latency.
#define LOOP(name, step)                                                 \
  static void* name(void* unused) {                                      \
    Vector sums[SUMS], x = sink;                                         \
    _Pragma("GCC unroll 24") for (int i = 0; i < SUMS; i++) sums[i] = sink; \
    for (int round = 0; round < ROUNDS; round++)                         \
      _Pragma("GCC unroll 24") for (int i = 0; i < SUMS; i++) sums[i] = step; \
    _Pragma("GCC unroll 24") for (int i = 0; i < SUMS; i++) sink = sums[i]; \
    return unused;                                                       \
  }

LOOP(float32, sums[i] * x + x)
#if defined(__AVX512BF16__)
#include <immintrin.h>
LOOP(bfloat16, _mm512_dpbf16_ps(sums[i], (__m512bh)x, (__m512bh)x))
#endif

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

static double gigaflops(void* (*loop)(void*), int threads, int flopsPerLane) {
  pthread_t handles[threads];
  double began = now();
  for (int i = 0; i < threads; i++) pthread_create(&handles[i], NULL, loop, NULL);
  for (int i = 0; i < threads; i++) pthread_join(handles[i], NULL);
  return 1e-9 * threads * ROUNDS * SUMS * LANES * flopsPerLane / (now() - began);
}

int main(int count, char** arguments) {
  int threads = count > 1 ? atoi(arguments[1]) : 1;
  printf("{\"float32\": %.1f", gigaflops(float32, threads, 2));
#if defined(__AVX512BF16__)
  printf(", \"bfloat16\": %.1f", gigaflops(bfloat16, threads, 4));
#endif
  puts("}");
}

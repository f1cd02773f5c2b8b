// The helper threads of one JavaScript thread. They start with the first parallel kernel, and sleep when idle.
#pragma once
#include "system.h"

class Pool : public Team {
 public:
  static constexpr int MOST_THREADS = 256;

  constexpr explicit Pool(decltype(scratch) scratch) : Team{1, scratch, runTasks} {}

  void resize(int count) {
    stopping = true;
    wakeSleepers();
    while (started > 0) helpers[--started].join();
    stopping = false;
    threads = count;
  }

  void work() {
    WithoutDenormals mode;
    while (!stopping) {
      while (runOne(false)) {}
      for (int spin = 0; spin < SPINS && idle(); spin++) relax();
      if (!idle()) continue;
      monitor.lock();
      sleepers++;
      while (idle()) monitor.wait();
      sleepers--;
      monitor.unlock();
    }
  }

 private:
  // Some tenths of a millisecond: enough to bridge the gaps between the shared kernels of a training step.
  static constexpr int SPINS = 20000;

  Thread helpers[MOST_THREADS] = {};
  int started = 0;
  Monitor monitor;
  Task task = nullptr;
  const void* context = nullptr;
  // The unclaimed tasks: the first in the low half, one past the last in the high half.
  _Atomic(uint64_t) unclaimed = 0;
  _Atomic(Size) unfinished = 0;
  _Atomic(int) sleepers = 0;
  _Atomic(bool) stopping = false;

  static bool isEmpty(uint64_t range) { return uint32_t(range) == range >> 32; }
  bool idle() { return isEmpty(unclaimed) && !stopping; }

  void wakeSleepers() {
    if (sleepers == 0) return;
    monitor.lock();
    monitor.unlock();
    monitor.wakeAll();
  }

  // The caller works from the front and helpers from the back, so each tends to meet the data it has in its cache.
  bool runOne(bool fromFront) {
    uint64_t range = unclaimed;
    do {
      if (isEmpty(range)) return false;
    } while (!__c11_atomic_compare_exchange_weak(&unclaimed, &range, fromFront ? range + 1 : range - (1ull << 32),
                                                 __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
    task(context, fromFront ? uint32_t(range) : (range >> 32) - 1);
    unfinished--;
    return true;
  }

  // The caller waits only for tasks that a helper has begun, so a busy machine slows it no further than one thread.
  static void runTasks(Team& team, Size count, Task task, const void* context) {
    Pool& pool = static_cast<Pool&>(team);
    while (pool.started + 1 < pool.threads && pool.helpers[pool.started].start(&pool)) pool.started++;
    pool.task = task;
    pool.context = context;
    pool.unfinished = count;
    pool.unclaimed = uint64_t(count) << 32;
    pool.wakeSleepers();
    while (pool.runOne(true)) {}
    for (Size spin = 0; pool.unfinished > 0; spin++) spin < SPINS / 8 ? relax() : Thread::yield();
  }
};

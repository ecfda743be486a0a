// Runs a grid one block at a time. Each thread is a fibre that runs until it has to wait.
//
// Programs are compiled so that AddressSanitizer's checks call the __cpu_* functions below. They
// pass each access on to it, and also look for data races in shared memory.
//
// Usage: PROGRAM FIRST forward|backward runs cpu::programs from FIRST on, with threads and blocks
// in that order, and prints a form feed after each program.
#include "cuda_runtime.h"

#include <cstdarg>
#include <deque>
#include <dlfcn.h>
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

namespace {
constexpr size_t maxSharedBytes = 48 * 1024, stackBytes = 256 * 1024;
constexpr unsigned maxThreads = 1024, maxBlockDepth = 64;
constexpr int secondsPerProgram = 30; // of processor time, so that a busy machine fails nothing
constexpr unsigned char garbage = 0xcd;
} // namespace

uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim;
extern "C" {
extern unsigned char cpuSharedBegin[], cpuSharedEnd[];
// Every `extern __shared__` array. What a launch did not ask for is poisoned.
alignas(64) unsigned char cpuDynamicShared[2 * maxSharedBytes]
    __attribute__((section(".bss.cuda_shared")));
}

namespace {

enum class State { Ready, AtBarrier, InCollective, Done };

struct Thread {
  ucontext_t context;
  void *stack;
  unsigned id;
  State state;
  const void *barrier; // the call at which it waits
  unsigned mask, source;
  uint64_t value; // what it brings to a barrier or collective, and then what it takes away
  unsigned ballot;
  unsigned warpPhase; // counts the collectives that it has passed
};

struct Access {
  unsigned phase, thread, warpPhase;
};

struct SharedByte {
  Access write, read;
  unsigned launch; // the last that counted its variable
};

const cpu::Program *program;
bool backward;
std::deque<Thread> threads;
Thread *current;
ucontext_t scheduler;
const void *schedulerStack;
size_t schedulerStackBytes;
void (*kernel)(void *);
void *kernelClosure;
unsigned blockSize, launchNumber;
unsigned phase, firstPhaseOfBlock; // a phase ends at a barrier, or with its block
size_t sharedBytesUsed;
SharedByte *sharedBytes;

[[noreturn]] __attribute__((format(printf, 1, 2))) void fail(const char *format, ...) {
  va_list values;
  va_start(values, format);
  fputs("ERROR: ", stderr);
  vfprintf(stderr, format, values);
  fputs("\n", stderr);
  _exit(1);
}

void *reserve(size_t bytes) {
  void *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    fail("out of memory");
  return memory;
}

void switchStacks(ucontext_t &from, ucontext_t &to, const void *stack, size_t bytes) {
  // AddressSanitizer's own swapcontext forgets the red zones of the stack that it enters.
  static const auto swap = reinterpret_cast<decltype(&swapcontext)>(
      dlsym(dlopen("libc.so.6", RTLD_LAZY), "swapcontext"));
  __sanitizer_start_switch_fiber(nullptr, stack, bytes);
  swap(&from, &to);
  __sanitizer_finish_switch_fiber(nullptr, nullptr, nullptr);
}

void wait(State state) {
  current->state = state;
  switchStacks(current->context, scheduler, schedulerStack, schedulerStackBytes);
}

// A fibre serves the same thread of every block.
void runFibre() {
  __sanitizer_finish_switch_fiber(nullptr, &schedulerStack, &schedulerStackBytes);
  for (;;) {
    kernel(kernelClosure);
    wait(State::Done);
  }
}

void addThread() {
  Thread &thread = threads.emplace_back();
  thread.id = threads.size() - 1;
  thread.stack = reserve(stackBytes);
  mprotect(thread.stack, getpagesize(), PROT_NONE);
  getcontext(&thread.context);
  thread.context.uc_stack = {.ss_sp = thread.stack, .ss_size = stackBytes};
  makecontext(&thread.context, runFibre, 0);
}

uint3 position(unsigned linear, dim3 size) {
  return {linear % size.x, linear / size.x % size.y, linear / size.x / size.y};
}

// Completes the collective in which `first` waits, if all of its lanes that still run are there.
bool releaseCollective(const Thread &first) {
  const unsigned base = first.id - first.id % warpSize, mask = first.mask;
  std::vector<Thread *> members;
  uint64_t values[warpSize];
  memset(values, garbage, sizeof values);
  unsigned ballot = 0, warpPhase = 0;
  for (unsigned lane = 0; lane < warpSize && base + lane < blockSize; lane++) {
    Thread &thread = threads[base + lane];
    if (!(mask >> lane & 1) || thread.state == State::Done)
      continue;
    if (thread.state != State::InCollective || thread.mask != mask)
      return false;
    members.push_back(&thread);
    values[lane] = thread.value;
    ballot |= unsigned(thread.value != 0) << lane;
    warpPhase = max(warpPhase, thread.warpPhase + 1);
  }
  for (Thread *thread : members) {
    thread->state = State::Ready;
    thread->value = values[thread->source];
    thread->ballot = ballot;
    thread->warpPhase = warpPhase;
  }
  return true;
}

// Returns false if every thread has ended. As on a GPU, nobody waits for those that have.
bool releaseWaiters() {
  bool released = false;
  for (unsigned id = 0; id < blockSize; id++)
    released |= threads[id].state == State::InCollective && releaseCollective(threads[id]);
  if (released)
    return true;

  std::vector<Thread *> waiters;
  unsigned votes = 0;
  for (unsigned id = 0; id < blockSize; id++) {
    Thread &thread = threads[id];
    if (thread.state == State::InCollective)
      fail("a warp collective waits for lanes that never come");
    if (thread.state == State::Done)
      continue;
    waiters.push_back(&thread);
    votes += thread.value;
    if (thread.barrier != waiters[0]->barrier)
      fail("divergent barrier: threads %u and %u wait at different ones", waiters[0]->id, id);
  }
  for (Thread *thread : waiters)
    thread->state = State::Ready, thread->value = votes;
  phase++;
  return !waiters.empty();
}

void runBlock() {
  firstPhaseOfBlock = ++phase;
  for (unsigned id = 0; id < blockSize; id++)
    threads[id].state = State::Ready, threads[id].warpPhase = 0;
  do {
    for (unsigned turn = 0; turn < blockSize; turn++) {
      current = &threads[backward ? blockSize - 1 - turn : turn];
      threadIdx = position(current->id, blockDim);
      if (current->state == State::Ready)
        switchStacks(scheduler, current->context, current->stack, stackBytes);
    }
    current = nullptr;
  } while (releaseWaiters());
}

void checkHostMayUse(const char *what) {
  if (program && !program->hostHasDeviceArms)
    fail("host code uses %s", what);
}

unsigned barrier(const void *call, bool vote) {
  if (!current)
    return checkHostMayUse("a barrier"), vote;
  current->barrier = call;
  current->value = vote;
  wait(State::AtBarrier);
  return current->value;
}

Thread &collective(unsigned mask, uint64_t value, unsigned source) {
  if (!current)
    fail("host code uses a warp collective");
  if (!(mask >> cpu::lane() & 1))
    fail("thread %u is not in the mask of its warp collective", current->id);
  current->mask = mask;
  current->value = value;
  current->source = source;
  wait(State::InCollective);
  return *current;
}

void useSharedBytes(size_t bytes) {
  if ((sharedBytesUsed += bytes) > maxSharedBytes)
    fail("the launch needs more than 48 KB of shared memory: %zu bytes", sharedBytesUsed);
}

bool isDynamic(const unsigned char *address) {
  return size_t(address - cpuDynamicShared) < sizeof cpuDynamicShared;
}

const char *nameOfVariable(unsigned char *address) {
  static char name[80];
  void *begin = nullptr;
  size_t bytes = 0;
  __asan_locate_address(address, name, sizeof name, &begin, &bytes); // may give a neighbour
  if (size_t(address - static_cast<unsigned char *>(begin)) < bytes)
    return name;
  return isDynamic(address) ? "the dynamic array" : "a static variable";
}

// A static variable, which lies between red zones, counts once the launch touches it.
void countVariable(unsigned char *address) {
  if (isDynamic(address))
    return;
  while (address > cpuSharedBegin && !__asan_address_is_poisoned(address - 1))
    address--;
  size_t bytes = 0;
  for (; address < cpuSharedEnd && !__asan_address_is_poisoned(address); address++, bytes++)
    sharedBytes[address - cpuSharedBegin].launch = launchNumber;
  useSharedBytes(bytes);
}

bool isConcurrent(const Access &earlier) {
  return earlier.phase == phase && earlier.thread != current->id &&
         (earlier.thread / warpSize != current->id / warpSize ||
          earlier.warpPhase == current->warpPhase);
}

void accessShared(unsigned char *address, bool writes) {
  SharedByte &byte = sharedBytes[address - cpuSharedBegin];
  if (byte.launch != launchNumber)
    countVariable(address);
  if (byte.write.phase < firstPhaseOfBlock) // nothing is left of earlier blocks
    *address = garbage;
  const bool afterWrite = isConcurrent(byte.write), afterRead = isConcurrent(byte.read);
  if (afterWrite || (writes && afterRead))
    fail("data race in shared memory: threads %u and %u, in %s",
         (afterWrite ? byte.write : byte.read).thread, current->id, nameOfVariable(address));
  if (writes || !afterRead)
    (writes ? byte.write : byte.read) = {phase, current->id, current->warpPhase};
}

template <class T> bool isIn(const void *address, const T &object) {
  return uintptr_t(address) - uintptr_t(&object) < sizeof object;
}

inline void observe(const void *start, size_t bytes, bool writes) {
  auto *address = static_cast<unsigned char *>(const_cast<void *>(start));
  if (address >= cpuSharedBegin && address < cpuSharedEnd) {
    if (!current)
      return checkHostMayUse("shared memory");
    for (size_t at = 0; at < bytes; at++)
      accessShared(address + at, writes);
  } else if (!current && (isIn(start, threadIdx) || isIn(start, blockIdx) ||
                          isIn(start, blockDim) || isIn(start, gridDim))) {
    checkHostMayUse("a thread's position");
  }
}

} // namespace

#define CPU_CHECK(name, bytes, writes)                                                             \
  void __asan_##name##bytes(void *);                                                               \
  void __cpu_##name##bytes(void *address) {                                                        \
    __asan_##name##bytes(address);                                                                 \
    observe(address, bytes, writes);                                                               \
  }
#define CPU_CHECKS(name, writes)                                                                   \
  CPU_CHECK(name, 1, writes)                                                                       \
  CPU_CHECK(name, 2, writes)                                                                       \
  CPU_CHECK(name, 4, writes)                                                                       \
  CPU_CHECK(name, 8, writes)                                                                       \
  CPU_CHECK(name, 16, writes)                                                                      \
  void __asan_##name##N(void *, size_t);                                                           \
  void __cpu_##name##N(void *address, size_t bytes) {                                              \
    __asan_##name##N(address, bytes);                                                              \
    observe(address, bytes, writes);                                                               \
  }

extern "C" {
CPU_CHECKS(load, false)
CPU_CHECKS(store, true)

void *__cpu_memmove(void *to, void *from, size_t bytes) {
  __cpu_loadN(from, bytes);
  __cpu_storeN(to, bytes);
  return memmove(to, from, bytes);
}

void *__cpu_memcpy(void *to, void *from, size_t bytes) {
  __cpu_loadN(from, bytes);
  __cpu_storeN(to, bytes);
  return to == from ? to : memcpy(to, from, bytes); // a struct may be assigned to itself
}

void *__cpu_memset(void *to, int value, size_t bytes) {
  __cpu_storeN(to, bytes);
  return memset(to, value, bytes);
}
}

void cpu::runGrid(void (*thread)(void *), void *closure, dim3 grid, dim3 block, size_t bytes) {
  if (program->isHostPass)
    return;
  const unsigned blocks = grid.x * grid.y * grid.z;
  blockSize = block.x * block.y * block.z;
  if (!blocks || !blockSize || blockSize > maxThreads || block.z > maxBlockDepth)
    fail("no GPU launches %u blocks of %u x %u x %u", blocks, block.x, block.y, block.z);
  kernel = thread, kernelClosure = closure, gridDim = grid, blockDim = block;
  launchNumber++;
  sharedBytesUsed = 0;
  useSharedBytes(bytes);
  __asan_poison_memory_region(cpuDynamicShared, sizeof cpuDynamicShared);
  __asan_unpoison_memory_region(cpuDynamicShared, bytes);
  while (threads.size() < blockSize)
    addThread();
  for (unsigned turn = 0; turn < blocks; turn++) {
    blockIdx = position(backward ? blocks - 1 - turn : turn, grid);
    runBlock();
  }
}

void cpu::checkBounds(unsigned threads, unsigned, unsigned) {
  if (blockSize > threads)
    fail("the launch exceeds __launch_bounds__(%u) with %u threads", threads, blockSize);
}

unsigned cpu::lane() { return current ? current->id % warpSize : 0; }

void cpu::shuffle(unsigned mask, void *value, size_t bytes, unsigned source) {
  uint64_t bits = 0;
  memcpy(&bits, value, bytes);
  memcpy(value, &collective(mask, bits, source).value, bytes);
}

void __syncthreads() { barrier(__builtin_return_address(0), false); }
int __syncthreads_count(int predicate) { return barrier(__builtin_return_address(0), predicate); }
int __syncthreads_or(int predicate) { return barrier(__builtin_return_address(0), predicate) != 0; }
int __syncthreads_and(int predicate) { return !barrier(__builtin_return_address(0), !predicate); }
void __syncwarp(unsigned mask) { collective(mask, 0, 0); }
unsigned __ballot_sync(unsigned mask, int vote) { return collective(mask, vote != 0, 0).ballot; }
void __trap() { fail("the kernel trapped"); }

cudaError_t cudaMalloc(void **buffer, size_t bytes) {
  if (posix_memalign(buffer, 256, bytes))
    fail("out of memory");
  return cudaMemset(*buffer, garbage, bytes);
}

cudaError_t cudaFree(void *buffer) { return free(buffer), cudaSuccess; }

cudaError_t cudaMemset(void *buffer, int value, size_t bytes) {
  return memset(buffer, value, bytes), cudaSuccess;
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind) {
  return memcpy(to, from, bytes), cudaSuccess;
}

int main(int, char **arguments) {
  backward = strcmp(arguments[2], "backward") == 0;
  sharedBytes =
      static_cast<SharedByte *>(reserve((cpuSharedEnd - cpuSharedBegin) * sizeof(SharedByte)));
  for (program = cpu::programs + atoi(arguments[1]); program->main; program++) {
    const itimerval limit{.it_value = {.tv_sec = secondsPerProgram}};
    setitimer(ITIMER_PROF, &limit, nullptr);
    if (const int status = program->main())
      fail("main returned %d", status);
    putchar('\f');
    fflush(stdout);
  }
}

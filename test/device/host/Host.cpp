// An OpenCL application for the recorder to watch.
//
//   test-host SCENARIO OPTIONS FILE...
//
// It builds the files, end to end, and launches their kernel `k` in the way that SCENARIO names.
// It prints a sum of the results, so that a test can tell whether recording changed them.
#include "runner/OpenCL.h"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <mutex>
#include <numeric>
#include <sstream>
#include <thread>

namespace {

constexpr std::size_t count = 256;

cl::Buffer ramp(std::size_t size = count, cl_mem_flags flags = 0) {
  std::vector<int> values(size);
  std::iota(values.begin(), values.end(), 1);
  return {flags | CL_MEM_COPY_HOST_PTR, size * sizeof(int), values.data()};
}

long sum(const cl::Buffer &buffer, const cl::CommandQueue &queue = cl::CommandQueue::getDefault()) {
  std::vector<int> values(buffer.getInfo<CL_MEM_SIZE>() / sizeof(int));
  queue.enqueueReadBuffer(buffer, CL_TRUE, 0, values.size() * sizeof(int), values.data());
  return std::accumulate(values.begin(), values.end(), 0L);
}

template <typename... Arguments>
cl::Kernel bound(const cl::Program &program, const Arguments &...arguments) {
  cl::Kernel kernel(program, "k");
  cl_uint index = 0;
  (kernel.setArg(index++, arguments), ...);
  return kernel;
}

void launch(const cl::Kernel &kernel, const std::vector<cl::Event> *after = nullptr) {
  cl::CommandQueue::getDefault().enqueueNDRangeKernel(kernel, cl::NullRange, {count}, {32}, after);
}

// k(global int *in, global int *out, int n)

long plain(const cl::Program &program) {
  cl::Buffer in = ramp(count, CL_MEM_HOST_NO_ACCESS), out = ramp();
  launch(bound(program, in, out, 3));
  return sum(out);
}

long large(const cl::Program &program) {
  cl::Buffer in = ramp(1 << 19), out = ramp();
  launch(bound(program, in, out, 3));
  return sum(out);
}

long aliased(const cl::Program &program) {
  cl::Buffer whole = ramp(16 * count);
  cl_buffer_region low{4096, 8192}, high{8192, 4096};
  cl::Buffer in = whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &low);
  cl::Buffer out = whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &high);
  launch(bound(program, in, out, 1024));
  return sum(out);
}

/// The input is written only after the launch has been enqueued.
long gated(const cl::Program &program) {
  cl::Buffer in = ramp(), out = ramp();
  cl::UserEvent gate(cl::Context::getDefault());
  std::vector<cl::Event> after = {gate};
  launch(bound(program, in, out, 3), &after);
  cl::CommandQueue other(cl::Context::getDefault());
  other.enqueueFillBuffer(in, 7, 0, count * sizeof(int));
  other.finish();
  gate.setStatus(CL_COMPLETE);
  return sum(out);
}

// Each of the next three hangs if the call that enqueues a kernel waits for the queue.

long launchInCallback(const cl::Program &program) {
  cl::Buffer in = ramp(), out = ramp();
  struct Next {
    cl::Kernel kernel;
    std::atomic<bool> isEnqueued;
  } next{bound(program, in, out, 4)};
  cl::Event first;
  cl::CommandQueue queue = cl::CommandQueue::getDefault();
  queue.enqueueNDRangeKernel(bound(program, in, out, 3), cl::NullRange, {count}, {32}, nullptr,
                             &first);
  auto enqueueNext = [](cl_event, cl_int, void *data) {
    launch(static_cast<Next *>(data)->kernel);
    static_cast<Next *>(data)->isEnqueued = true;
  };
  first.setCallback(CL_COMPLETE, enqueueNext, &next);
  queue.flush();
  while (!next.isEnqueued)
    std::this_thread::yield();
  return sum(out);
}

long lockInCallback(const cl::Program &program) {
  static std::mutex mutex;
  cl::Buffer in = ramp(), out = ramp();
  cl::UserEvent gate(cl::Context::getDefault());
  std::vector<cl::Event> after = {gate};
  cl::Event first;
  {
    std::scoped_lock lock(mutex);
    cl::CommandQueue::getDefault().enqueueNDRangeKernel(bound(program, in, out, 3), cl::NullRange,
                                                        {count}, {32}, &after, &first);
    first.setCallback(CL_COMPLETE, [](cl_event, cl_int, void *) { std::scoped_lock own(mutex); });
    gate.setStatus(CL_COMPLETE);
    launch(bound(program, in, out, 4));
  }
  return sum(out);
}

long nativeWait(const cl::Program &program) {
  static std::atomic<bool> mayGo;
  cl::Buffer in = ramp(), out = ramp();
  auto wait = [](void *) { mayGo.wait(false); };
  if (clEnqueueNativeKernel(cl::CommandQueue::getDefault()(), wait, nullptr, 0, 0, nullptr, nullptr,
                            0, nullptr, nullptr) != CL_SUCCESS)
    return -1;
  launch(bound(program, in, out, 3));
  mayGo = true;
  mayGo.notify_one();
  return sum(out);
}

/// Tries smaller and smaller groups until the driver takes one.
long probing(const cl::Program &program) {
  cl::Buffer in = ramp(), out = ramp();
  cl::Kernel kernel = bound(program, in, out, 3);
  std::size_t local = 100;
  while (clEnqueueNDRangeKernel(cl::CommandQueue::getDefault()(), kernel(), 1, nullptr, &count,
                                &local, 0, nullptr, nullptr) != CL_SUCCESS)
    --local;
  return sum(out);
}

/// The two arguments have a third sub-buffer's worth of memory between them.
long siblings(const cl::Program &program) {
  cl::Buffer whole = ramp(3 * count);
  cl_buffer_region low{0, 1024}, high{2048, 1024};
  cl::Buffer in = whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &low);
  cl::Buffer out = whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &high);
  launch(bound(program, in, out, 3));
  return sum(out);
}

/// Returns the type of the command.
long task(const cl::Program &program) {
  cl::Buffer in = ramp(), out = ramp();
  cl::Event event;
  clEnqueueTask(cl::CommandQueue::getDefault()(), bound(program, in, out, 3)(), 0, nullptr,
                &event());
  event.wait();
  return event.getInfo<CL_EVENT_COMMAND_TYPE>();
}

/// Ends while its launch still waits.
long stuck(const cl::Program &program) {
  cl::Buffer in = ramp(), out = ramp();
  std::vector<cl::Event> after = {cl::UserEvent(cl::Context::getDefault())};
  launch(bound(program, in, out, 3), &after);
  _exit(0);
}

long threads(const cl::Program &program) {
  std::vector<long> sums(8);
  std::vector<std::jthread> workers;
  workers.reserve(sums.size());
  for (std::size_t id = 0; id < sums.size(); ++id)
    workers.emplace_back([&, id] {
      cl::CommandQueue queue(cl::Context::getDefault());
      for (int round = 0; round < 50; ++round) {
        cl::Buffer in = ramp(), out = ramp();
        queue.enqueueNDRangeKernel(bound(program, in, out, round), cl::NullRange, {count},
                                   {id % 2 ? 32UL : 64UL});
        sums[id] += sum(out, queue);
      }
    });
  workers.clear();
  return std::accumulate(sums.begin(), sums.end(), 0L);
}

long abrupt(const cl::Program &program) {
  plain(program);
  _exit(42);
}

long binary(const cl::Program &program) {
  cl::Program loaded(cl::Context::getDefault(), {cl::Device::getDefault()},
                     program.getInfo<CL_PROGRAM_BINARIES>());
  loaded.build();
  return plain(loaded);
}

/// Prints the microseconds per launch once the first launches are past.
long busy(const cl::Program &program) {
  constexpr int launches = 20000;
  cl::Buffer in = ramp(), out = ramp();
  cl::Kernel kernel(program, "k");
  auto start = std::chrono::steady_clock::now();
  for (int round = -100; round < launches; ++round) {
    if (round == 0)
      start = std::chrono::steady_clock::now();
    kernel.setArg(0, in);
    kernel.setArg(1, out);
    kernel.setArg(2, round);
    launch(kernel);
    if (round % 100 == 99 || round == -1)
      cl::finish();
  }
  std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  std::cout << time.count() / launches << " us per launch\n";
  return sum(out);
}

// k(read_only image2d_t in, write_only image2d_t out, sampler_t sampler, local float *shared)
long images(const cl::Program &program) {
  std::vector<float> pixels(count);
  std::iota(pixels.begin(), pixels.end(), 1);
  cl::Context context = cl::Context::getDefault();
  cl::Image2D in(context, CL_MEM_COPY_HOST_PTR, {CL_R, CL_FLOAT}, 16, 16, 0, pixels.data());
  cl::Image2D out(context, CL_MEM_COPY_HOST_PTR, {CL_R, CL_FLOAT}, 16, 16, 0, pixels.data());
  cl::Sampler sampler(context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST);
  cl::CommandQueue queue = cl::CommandQueue::getDefault();
  queue.enqueueNDRangeKernel(bound(program, in, out, sampler, cl::Local(128)), cl::NullRange,
                             {16, 16}, {8, 4});
  queue.enqueueReadImage(out, CL_TRUE, cl::array<cl::size_type, 3>{},
                         cl::array<cl::size_type, 3>{16, 16, 1}, 0, 0, pixels.data());
  return static_cast<long>(std::accumulate(pixels.begin(), pixels.end(), 0.0));
}

} // namespace

int main(int argc, char **argv) {
  const std::map<std::string, std::function<long(const cl::Program &)>> scenarios = {
      {"plain", plain},
      {"large", large},
      {"aliased", aliased},
      {"gated", gated},
      {"threads", threads},
      {"abrupt", abrupt},
      {"binary", binary},
      {"busy", busy},
      {"images", images},
      {"probing", probing},
      {"siblings", siblings},
      {"task", task},
      {"stuck", stuck},
      {"launch-in-callback", launchInCallback},
      {"lock-in-callback", lockInCallback},
      {"native-wait", nativeWait}};
  // Like many hosts, it puts text of its own in front.
  std::stringstream source;
  source << "#define FROM_HOST 5\n";
  for (int file = 3; file < argc; ++file)
    source << std::ifstream(argv[file]).rdbuf();
  cl::Program program(source.str());
  program.build(argv[2]);
  std::cout << scenarios.at(argv[1])(program) << "\n";
}

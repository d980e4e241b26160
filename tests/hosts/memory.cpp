// Hosts that are short of memory, or run for a long time.

#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>

#include "tests/hosts/host.hpp"

namespace lockstep::hosts {
namespace {

constexpr size_t kMebibyte = 1 << 20;

bool is_refused(const std::function<void()>& calls) {
  try {
    calls();
  } catch (const Refusal&) {
    return true;
  }
  return false;
}

void limit_address_space(rlim_t bytes) {
  const rlimit limit{bytes, RLIM_INFINITY};
  expect(setrlimit(RLIMIT_AS, &limit) == 0, "a limit on memory");
}

/// Each step leaves more room, so the allocation that fails is a different one.
void scarce_memory(int steps) {
  for (int step = 0; step < steps; ++step) {
    const auto work_or_be_refused = [&] {
      const Session session;
      // The JIT is loaded either before the shortage or during it.
      if (step % 2 == 1) Sample(session, 0).run();
      const Sample sample(session, 1);
      limit_address_space(own_status("VmSize") * 1024 + (kMebibyte << step / 2));
      expect(is_refused([&] { session.buffer(1024 * kMebibyte); }), "a buffer that does not fit is refused");
      is_refused([&] { sample.run(); });
      limit_address_space(RLIM_INFINITY);
      sample.run();
    };
    expect(returns_in_child(work_or_be_refused), "the right results or an error, and then the right results");
  }
}

void huge_private_array(int) {
  const Session session;
  const auto run_with_words = [&](size_t count) {
    const Owned<cl_kernel> kernel = session.build("#define COUNT " + std::to_string(count) + R"(L
      kernel void k(global uint* x) {
        uint own[COUNT], index = x[get_global_id(0)];
        own[COUNT - index] = 5;
        own[index] = 6;
        x[get_global_id(0)] = own[COUNT - 1] * own[1];
      })");
    expect(session.run(kernel.get(), Words(64, 1)) == Words(64, 30), "the right results");
  };
  run_with_words(3 << 20);  // More than a thread's stack, for each work-item.
  expect(is_refused([&] { run_with_words(100 << 20); }), "too much for a work-group is refused");
  expect(is_refused([&] { run_with_words(size_t{1} << 40); }), "too much for a variable is refused");
  run_with_words(16);
}

struct Usage {
  long heap, resident, mappings, files;

  static Usage now() {
    const struct mallinfo2 heap = mallinfo2();
    std::ifstream maps("/proc/self/maps");
    return {static_cast<long>(heap.uordblks + heap.hblkhd), own_status("VmRSS") * 1024,
            std::count(std::istreambuf_iterator(maps), {}, '\n'),
            std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {})};
  }

  void print(int steps) const {
    std::printf("after %d: %ld KiB of heap, %ld KiB resident, %ld mappings, %ld files\n", steps, heap / 1024,
                resident / 1024, mappings, files);
  }
};

/// The first third of the steps may fill pools and start threads.
void expect_flat_memory(int steps, const std::function<void(int)>& take_step) {
  // The driver keeps a fixed number of released handles, to recognise them.
  const Session session;
  for (int handle = 0; handle < 20'000; ++handle) session.buffer(1);
  Usage before{};
  for (int step = 0; step < steps; ++step) {
    if (step == steps / 3) (before = Usage::now()).print(step);
    take_step(step);
  }
  const Usage after = Usage::now();
  after.print(steps);
  expect(after.heap < before.heap + (256 << 10), "the heap stays flat");
  expect(after.resident < before.resident + (8 << 20), "resident memory stays flat");
  expect(after.mappings < before.mappings + 16, "no mappings pile up");
  expect(after.files <= before.files, "no files stay open");
}

void many_launches(int count) {
  const Session session;
  const Sample sample(session, 0);
  expect_flat_memory(count, [&](int) { sample.run(64); });
}

void many_builds(int count) {
  const Session session;
  expect_flat_memory(count, [&](int seed) { Sample(session, seed).run(64); });
}

void many_contexts(int count) {
  expect_flat_memory(count, [](int) { Session().buffer(1); });
}

const Case cases[] = {{"scarce_memory", scarce_memory, 18},
                      {"huge_private_array", huge_private_array},
                      {"many_launches", many_launches, 30'000},
                      {"many_builds", many_builds, 60},
                      {"many_contexts", many_contexts, 30'000}};

}  // namespace
}  // namespace lockstep::hosts

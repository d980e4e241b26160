// A host whose threads build, launch and release at once. It is also the test for ThreadSanitizer.

#include <thread>

#include "tests/hosts/host.hpp"

namespace lockstep::hosts {
namespace {

constexpr int kThreads = 16;

/// The first subgroup waits for the last, so the worker has to switch stacks.
constexpr const char* kHandOver = R"(
  kernel void hand_over(global uint* words) {
    local uint flag;
    if (get_local_id(0) == 0) flag = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_sub_group_id() == get_num_sub_groups() - 1) atomic_xchg(&flag, 7);
    while (atomic_or(&flag, 0) == 0) continue;
    words[get_global_id(0)] += atomic_or(&flag, 0);
  })";

void threads(int rounds) {
  const Session shared;
  const Owned<cl_kernel> hand_over = shared.build(kHandOver);
  const auto work = [&](int thread) {
    for (int round = 0; round < rounds; ++round) {
      const Session own;
      const Session& session = (thread + round) % 2 == 0 ? own : shared;
      const Wait wait = thread % 3 == 0 ? Wait::Polling : Wait::Blocking;
      // Pairs of threads build the same source, and so meet in the cache.
      const Sample sample(session, round * kThreads + thread / 2);
      for (int launch = 0; launch < 10; ++launch) sample.run(64, wait);
      sample.run(Sample::kLarge, wait);

      const Owned<cl_kernel> clone(clCloneKernel(hand_over.get(), nullptr), clReleaseKernel);
      expect(shared.run(clone.get(), Words(1024, 1), wait, 128) == Words(1024, 8), "the flag arrives");
    }
  };
  std::vector<std::jthread> all;
  all.reserve(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) all.emplace_back(work, thread);
}

const Case cases[] = {{"threads", threads, 2}};

}  // namespace
}  // namespace lockstep::hosts

/// The C library frees what an ended thread had under a lock that ThreadSanitizer cannot see.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" [[gnu::visibility("default")]] const char* __tsan_default_suppressions() {
  return "race:_dl_deallocate_tls";
}

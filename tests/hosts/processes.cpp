// Hosts that fork and exit.

#include <unistd.h>

#include <cstdlib>
#include <optional>
#include <thread>

#include "tests/hosts/host.hpp"

namespace lockstep::hosts {
namespace {

void use_afresh() {
  const Session session;
  Sample(session, 99).run(Sample::kLarge, Wait::Polling);
}

void fork_before_use(int) {
  expect(returns_in_child(use_afresh), "a child that is forked before any call works");
  const Session session;
  expect(returns_in_child(use_afresh), "a child that is forked before any build works");
  use_afresh();
}

void fork_after_kernels(int rounds) {
  std::optional<Session> session(std::in_place);
  for (int round = 0; round < rounds; ++round) {
    std::optional<Sample> sample(std::in_place, *session, round);
    // Repeated launches start a compilation in the background, and large ones start the workers.
    for (int launch = 0; launch < 20; ++launch)
      sample->run(round % 2 == 0 ? 64 : Sample::kLarge, Wait::Polling);
    const auto use_inherited = [&] {
      sample->run(Sample::kLarge, Wait::Polling);
      expect(returns_in_child([&] { sample->run(64, Wait::Polling); }), "a grandchild works");
      sample.reset();
      session.reset();
      use_afresh();
    };
    expect(returns_in_child(use_inherited), "a child works with its parent's objects and with its own");
    sample->run();
  }
}

void fork_during_work(int rounds) {
  const Session session;
  const Sample sample(session, 0);
  const std::jthread other([&](const std::stop_token& stop) {
    for (unsigned seed = 1; !stop.stop_requested(); ++seed) {
      const Sample busy(session, seed);
      for (int launch = 0; launch < 10; ++launch) busy.run(Sample::kLarge, Wait::Polling);
    }
  });
  const auto work_or_be_refused = [&] {
    try {
      session.buffer(1);
    } catch (const Refusal& refusal) {
      return expect(refusal.code == CL_OUT_OF_RESOURCES, "the code for a stranded child");
    }
    sample.run(Sample::kLarge, Wait::Polling);
    use_afresh();
  };
  for (int round = 0; round < rounds; ++round) {
    usleep(1000 * round);
    expect(returns_in_child(work_or_be_refused), "a child works, or is refused from its first call");
  }
}

void exit_during_work(int rounds) {
  const auto build_and_run_for_ever = [] {
    const Session session;
    for (unsigned seed = 0;; ++seed) {
      // Built-in functions are looked up in tables, which exit() must leave alone.
      session.build("kernel void k(global float* x) { *x = sin(*x) + tgamma(*x) + pow(*x, *x); }");
      Sample(session, seed).run();
    }
  };
  for (int round = 0; round < rounds; ++round) {
    const auto abandon_threads = [&] {
      // It is registered first, so the threads go on for a while after all other exit handlers.
      std::atexit([] { usleep(100'000); });
      platforms();
      for (int thread = 0; thread < 2; ++thread) std::thread(build_and_run_for_ever).detach();
      usleep(2000 << round % 8);
    };
    expect(returns_in_child(abandon_threads), "a clean exit");
  }
}

/// By then exit() has destroyed the thread's own objects, and their memory may be the host's.
void launch_at_exit(int) {
  static const Session session;
  static const Sample sample(session, 0);
  for (int launch = 0; launch < 3; ++launch) sample.run(64);
  std::atexit([] {
    std::vector<std::string> texts;
    for (size_t size = 16; size < 1 << 16; size += 16) texts.emplace_back(size, 'x');
    sample.run(64);
    for (const std::string& text : texts)
      expect(text.find_first_not_of('x') == text.npos, "the host's memory is left alone");
  });
}

const Case cases[] = {{"fork_before_use", fork_before_use},
                      {"fork_after_kernels", fork_after_kernels, 3},
                      {"fork_during_work", fork_during_work, 12},
                      {"exit_during_work", exit_during_work, 8},
                      {"launch_at_exit", launch_at_exit}};

}  // namespace
}  // namespace lockstep::hosts

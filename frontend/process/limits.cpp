#include "frontend/process/limits.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <new>

#include "frontend/process/protocol.hpp"

namespace lockstep::frontend {
namespace {

constexpr uint64_t kStackMebibytes = 8;
constexpr uint64_t kMostSourceMebibytes = 256;
constexpr uint64_t kMostFiles = 100'000;

/// What the handlers need, since they may not allocate.
struct Job {
  uintptr_t stack_top = 0;
  std::string stack_limit;
  std::string memory_limit;
  std::string time_limit;
} job;

void set_limit(decltype(RLIMIT_STACK) resource, rlim_t most) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(most, limit.rlim_max);
  setrlimit(resource, &limit);
}

/// Any other fault happens again on return, now with no handler, and is reported as a crash.
void refuse_if_stack_is_full(int /*signal*/, siginfo_t* fault, void* /*context*/) {
  // Linux maps nothing just below a stack.
  if (job.stack_top - reinterpret_cast<uintptr_t>(fault->si_addr) < 2 * (kStackMebibytes << 20))
    refuse_past_limit(job.stack_limit);
}

void limit_stack() {
  static std::array<char, 1 << 16> spare;
  const stack_t spare_stack{.ss_sp = spare.data(), .ss_size = spare.size()};
  sigaltstack(&spare_stack, nullptr);
  struct sigaction action{};
  action.sa_sigaction = refuse_if_stack_is_full;
  action.sa_flags = static_cast<int>(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND);
  sigaction(SIGSEGV, &action, nullptr);
  set_limit(RLIMIT_STACK, kStackMebibytes << 20);
}

}  // namespace

void begin_job(JobLimits limits) {
  job = {reinterpret_cast<uintptr_t>(__builtin_frame_address(0)),
         fmt::format(
             "{} MiB of the compiler's stack: an expression or a statement is too long or too deeply nested",
             kStackMebibytes),
         fmt::format("{} GiB of the compiler's memory, or of what the system could spare", limits.gibibytes),
         fmt::format("{} seconds of the compiler's processor time", limits.processor_seconds)};
  limit_stack();

  set_limit(RLIMIT_DATA, rlim_t{limits.gibibytes} << 30);
  std::set_new_handler(refuse_for_memory);

  struct sigaction action{};
  action.sa_handler = [](int) { refuse_past_limit(job.time_limit); };
  sigaction(SIGPROF, &action, nullptr);
  const itimerval timer{.it_value = {.tv_sec = limits.processor_seconds}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

void refuse_past_limit(std::string_view what) {
  for (const std::string_view part : {kPastLimit, what, std::string_view("\n")}) {
    if (write(STDERR_FILENO, part.data(), part.size()) < 0) break;
  }
  _exit(EXIT_FAILURE);
}

void refuse_for_memory() { refuse_past_limit(job.memory_limit); }

void SourceMeter::add_file(uint64_t size) {
  if (++files_ > kMostFiles) refuse_past_limit(fmt::format("{} includes", kMostFiles));
  bytes_ += size;
  if (bytes_ > kMostSourceMebibytes << 20)
    refuse_past_limit(fmt::format("{} MiB, with its headers", kMostSourceMebibytes));
}

}  // namespace lockstep::frontend

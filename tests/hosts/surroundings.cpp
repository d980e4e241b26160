// Hosts with settings and libraries of their own.

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <bit>
#include <cfenv>
#include <clocale>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <list>
#include <locale>

#if defined(__x86_64__)
#include <pmmintrin.h>
#endif

#include "tests/hosts/host.hpp"

namespace lockstep::hosts {
namespace {

std::atomic<unsigned> signals_caught = 0;
void count_signal(int) { ++signals_caught; }

void signals(int) {
  constexpr std::array kHandled{SIGALRM, SIGCHLD, SIGPIPE, SIGINT, SIGTERM, SIGUSR2};
  struct sigaction action{};  // Without SA_RESTART, so that each tick interrupts a system call.
  action.sa_handler = count_signal;
  for (const int signal : kHandled) sigaction(signal, &action, nullptr);
  const itimerval ticks{.it_interval = {.tv_usec = 500}, .it_value = {.tv_usec = 500}};
  setitimer(ITIMER_REAL, &ticks, nullptr);

  const Session session;
  for (unsigned seed = 0; seed < 4; ++seed)
    Sample(session, seed).run(Sample::kLarge, seed % 2 == 0 ? Wait::Polling : Wait::Blocking);
  expect(signals_caught > 0, "the host's handler runs");
  for (const int signal : kHandled) {
    sigaction(signal, nullptr, &action);
    expect(action.sa_handler == count_signal, "the host's handlers are left in place");
  }

  // If any other thread took this signal, it would end the process.
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGUSR1);
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &awaited, &before);
  expect(sigismember(&before, SIGUSR1) == 0, "the host's signal mask is left alone");
  kill(getpid(), SIGUSR1);
  usleep(10'000);
  int received = 0;
  expect(sigwait(&awaited, &received) == 0, "a signal waits for the host");
}

void own_tbb(int) {
  const auto use_from_tasks = [] {
    tbb::parallel_for(0, 4, [](int seed) {
      const Session session;
      Sample(session, seed).run(Sample::kLarge, seed % 2 == 0 ? Wait::Polling : Wait::Blocking);
    });
  };
  const auto parallelism = [] {
    return tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  };
  const size_t before = parallelism();
  use_from_tasks();
  expect(parallelism() == before, "the host's parallelism is left alone");
  const tbb::global_control no_workers(tbb::global_control::max_allowed_parallelism, 1);
  use_from_tasks();
}

void float_modes(int) {
  std::fesetround(FE_UPWARD);
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
#if defined(__x86_64__)
  _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
  const auto modes = [] { return std::pair(std::fegetround(), _mm_getcsr() & ~_MM_EXCEPT_MASK); };
#else
  const auto modes = [] { return std::pair(std::fegetround(), fegetexcept()); };
#endif
  const auto before = modes();

  const Session session;
  const Owned<cl_kernel> kernel = session.build(R"(
    kernel void k(global float* x) {
      float folded = 0x1p-149f, tiny = x[get_global_id(0)];
      bool rounds_to_nearest = 1 + tiny == 1 && 1 + folded == 1, overflows = isinf(1 / tiny);
      x[get_global_id(0)] = tiny + (rounds_to_nearest && overflows ? folded * 2 : 0);
    })");
  for (const Wait wait : {Wait::Blocking, Wait::Polling}) {
    // These words are the two denormals 2^-149 and 3 * 2^-149.
    expect(session.run(kernel.get(), Words(Sample::kLarge, 1), wait) == Words(Sample::kLarge, 3),
           "kernels keep denormals, round to nearest and do not trap");
  }
  expect(modes() == before, "the host's floating-point modes are left alone");
}

void comma_locale(int) {
  std::locale::global(std::locale("de_DE"));
  expect(*std::localeconv()->decimal_point == ',', "a locale with a decimal comma");
  setenv("LOCKSTEP_TIMEOUT", "200.5", 1);
  std::FILE* printed = std::tmpfile();
  dup2(fileno(printed), STDOUT_FILENO);

  const Session session;
  const Owned<cl_kernel> kernel = session.build(R"(
    __attribute__((reqd_work_group_size(1024, 1, 1)))
    kernel void k(global float* x) {
      x[get_global_id(0)] = exp2(x[get_global_id(0)]) * 1234.5f;
      if (get_global_id(0) == 0) printf("%.2f %v2hlg %d", *x, (float2)(0.5f, 1.5f), 1234567);
    })");
  expect(session.run(kernel.get(), Words(Sample::kLarge), Wait::Blocking, 1024) ==
             Words(Sample::kLarge, std::bit_cast<cl_uint>(1234.5F)),
         "the right results");
  std::array<char, 100> text{};
  pread(fileno(printed), text.data(), text.size() - 1, 0);
  expect(std::strcmp(text.data(), "1234.50 0.5,1.5 1234567") == 0, "printf writes decimal points");
  check(clGetKernelInfo(kernel.get(), CL_KERNEL_ATTRIBUTES, text.size(), text.data(), nullptr));
  expect(std::strcmp(text.data(), "reqd_work_group_size(1024,1,1)") == 0, "numbers are not grouped");
  expect(*std::localeconv()->decimal_point == ',', "the host's locale is left alone");
}

/// Takes turns on every platform that the ICD loader finds, which must be `count`.
void other_drivers(int count) {
  std::list<Session> sessions;
  for (cl_platform_id platform : platforms()) sessions.emplace_back(platform);
  expect(std::ssize(sessions) == count, std::to_string(count) + " platforms");
  for (unsigned seed = 0; seed < 4; ++seed) {
    for (const Session& session : sessions) Sample(session, seed).run();
    sessions.reverse();
  }
}

const Case cases[] = {{"signals", signals},
                      {"own_tbb", own_tbb},
                      {"float_modes", float_modes},
                      {"comma_locale", comma_locale},
                      {"other_drivers", other_drivers, 3}};

}  // namespace
}  // namespace lockstep::hosts

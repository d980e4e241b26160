#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <catch2/catch.hpp>
#include <thread>

#include "lockstep/lockstep.hpp"
#include "tests/api/errors.hpp"

namespace lockstep {
namespace {

TEST_CASE("a child that is forked during a launch is told why it cannot launch") {
  const Kernel kernel = Program::from_source(Device(Config{}), R"(
    kernel void hold(global int* flags) {
      atomic_xchg(&flags[0], 1);
      while (atomic_or(&flags[1], 0) == 0) continue;
    })")
                            .kernel("hold");
  std::array<int, 2> flags{};
  const array_view view(flags);
  const auto launch = [&] { parallel_for_each(1, kernel, view); };
  const std::jthread other(launch);
  while (std::atomic_ref(flags[0]) == 0) std::this_thread::yield();

  const pid_t child = fork();
  std::atomic_ref(flags[1]).store(1);
  if (child == 0) _exit(message_of<LaunchError>(launch).find("was forked") == std::string::npos);
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

}  // namespace
}  // namespace lockstep

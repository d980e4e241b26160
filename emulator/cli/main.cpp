#include <cerrno>
#include <cstdio>
#include <cstring>

#include "emulator/cli/error.hpp"
#include "emulator/cli/parser/command_line.hpp"
#include "emulator/cli/process/process.hpp"

int main(int argc, char** argv) {
  using namespace lockstep::cli;
  try {
    const int status = run_command_line({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      reject("cannot write the output: {}", std::strerror(errno));
    return status;
  } catch (const Interrupted& interrupted) {
    die_by(interrupted.signal);
  } catch (const std::bad_alloc&) {
    std::fputs("lockstep: error: out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "lockstep: error: %s\n", error.what());
  }
  return static_cast<int>(ExitStatus::BadInput);
}

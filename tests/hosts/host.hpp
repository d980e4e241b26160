#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace lockstep::hosts {

/// Makes a function known to main() by name. Its argument is the count from the command line, or else
/// `count`.
struct Case {
  Case(const char* name, std::function<void(int)> body, int count = 1);
};

/// Ends the process with a message unless `holds`.
void expect(bool holds, const std::string& what);

/// An OpenCL call failed.
struct Refusal : std::runtime_error {
  explicit Refusal(cl_int code)
      : std::runtime_error("an OpenCL call gave " + std::to_string(code)), code(code) {}
  cl_int code;
};

inline void check(cl_int code) {
  if (code != CL_SUCCESS) throw Refusal(code);
}

/// Whether `body` returns in a forked child, which then exits as programs do. A hang ends it.
bool returns_in_child(const std::function<void()>& body);

/// A line of /proc/self/status, such as "VmRSS".
long own_status(const std::string& name);

std::vector<cl_platform_id> platforms();

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

using Words = std::vector<cl_uint>;

enum class Wait {
  Blocking,
  Polling,  ///< The launch makes progress only if the driver has a thread to run it.
};

/// A context and a queue on the first device of a platform.
class Session {
 public:
  explicit Session(cl_platform_id platform = platforms().front());

  /// The source has one kernel, whose only parameter is a buffer.
  Owned<cl_kernel> build(const std::string& source) const;
  Owned<cl_mem> buffer(size_t bytes, void* contents = nullptr) const;
  /// Runs a work-item for each word, and returns what became of them.
  Words run(cl_kernel kernel, Words words, Wait wait = Wait::Blocking, size_t group_size = 64) const;

 private:
  cl_device_id device_ = nullptr;
  Owned<cl_context> context_{nullptr, clReleaseContext};
  Owned<cl_command_queue> queue_{nullptr, clReleaseCommandQueue};
};

/// A kernel that differs for each seed, and checks its results.
class Sample {
 public:
  /// Enough for all workers.
  static constexpr size_t kLarge = 1 << 16;

  Sample(const Session& session, unsigned seed);
  void run(size_t items = kLarge, Wait wait = Wait::Blocking) const;

 private:
  const Session& session_;
  unsigned seed_;
  Owned<cl_kernel> kernel_;
};

}  // namespace lockstep::hosts

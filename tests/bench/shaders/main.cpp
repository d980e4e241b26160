// Checks and times one shader of the benchmark, and prints its time in ms:
//
//   lockstep-bench-shader lockstep|lavapipe NAME small|large SECONDS
//
// It has the workload of the kernel of the same name. The buffers are bindings 0, 1 and so on, the numbers
// are the push constants, and the local size is specialisation constants 0 and 1.
#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "emulator/device/source_file.hpp"
#include "lockstep/lockstep.hpp"
#include "tests/bench/timing.hpp"
#include "tests/bench/workload.hpp"
#include "tests/shaders/vulkan/host.hpp"

namespace lockstep::bench {
namespace {

/// The workload's one launch, in memory of Lockstep's.
class Session {
 public:
  Session(const Workload& workload, const std::string& name) : workload_(workload) {
    const std::string file = fmt::format("{}/{}.comp", LOCKSTEP_BENCH_SHADERS, name);
    dispatch_.spirv = device::compile_glsl({device::read_file(file), file}, {}).binary.modules[0];
    const Launch& launch = workload.launches().front();
    dispatch_.groups = {1, 1, 1};
    for (uint32_t axis = 0; axis < launch.local.size(); ++axis) {
      dispatch_.constants[axis] = launch.local[axis];
      dispatch_.groups[axis] = launch.global[axis] / launch.local[axis];
    }
    for (const auto& argument : launch.arguments) {
      if (const auto* number = std::get_if<Bytes>(&argument))
        dispatch_.push_constants.insert(dispatch_.push_constants.end(), number->begin(), number->end());
      if (const auto* id = std::get_if<BufferId>(&argument)) add_buffer(*id);
    }
  }

  std::optional<std::string> find_error() const {
    for (const auto& [buffer, memory] : buffers_) {
      if (!buffer->find_error) continue;
      if (auto error = buffer->find_error({memory.begin(), memory.end()})) return error;
    }
    return std::nullopt;
  }

 protected:
  void write_buffers() const {
    for (const auto& [buffer, memory] : buffers_) std::ranges::copy(buffer->initial, memory.begin());
  }

  vulkan::Dispatch dispatch_;

 private:
  void add_buffer(BufferId id) {
    const Buffer& buffer = workload_.buffers()[id.index];
    if (buffer.restored) throw std::runtime_error("a shader's buffers cannot be updated in place");
    const array_view<std::byte> memory(extent(buffer.initial.size()));
    dispatch_.descriptors.push_back({.binding = static_cast<uint32_t>(buffers_.size()), .memory = memory});
    buffers_.emplace_back(&buffer, memory);
  }

  const Workload& workload_;
  std::vector<std::pair<const Buffer*, array_view<std::byte>>> buffers_;
};

class OnLockstep : public Session {
 public:
  OnLockstep(const Workload& workload, const std::string& name)
      : Session(workload, name), kernel_(Program::from_spirv(Device(), dispatch_.spirv).kernel("main")) {
    const auto as_argument = [](std::span<std::byte> memory) {
      return detail::Argument{detail::Argument::Kind::View, detail::kTypeOf<std::byte>, memory.data(),
                              memory.size()};
    };
    for (const vulkan::Descriptor& descriptor : dispatch_.descriptors)
      arguments_.push_back(as_argument(descriptor.memory));
    arguments_.push_back(as_argument(dispatch_.push_constants));
    for (const auto& [axis, size] : dispatch_.constants)
      arguments_.emplace_back(detail::to_argument(size)).name = axis == 0 ? "local_size_x" : "local_size_y";
  }

  double run(bool afresh) const {
    if (afresh) write_buffers();
    const Stopwatch stopwatch;
    const auto [x, y, z] = dispatch_.groups;
    detail::launch(groups(x, y, z), kernel_, arguments_, detail::Faults::Report);
    return stopwatch.milliseconds();
  }

 private:
  Kernel kernel_;
  std::vector<detail::Argument> arguments_;
};

class OnLavapipe : public Session {
 public:
  using Session::Session;

  double run(bool afresh) {
    if (afresh) {
      write_buffers();
      job_.emplace(dispatch_);
    }
    const Stopwatch stopwatch;
    job_->run();
    const double time = stopwatch.milliseconds();
    if (afresh) job_->read_back();
    return time;
  }

 private:
  std::optional<vulkan::Job> job_;
};

template <class Target>
Measurement measure(const std::string& name, const std::string& scale, double seconds) {
  const Workload workload = describe(find_benchmark(name), scale);
  Target session(workload, name);
  return time_runs(session, seconds);
}

}  // namespace
}  // namespace lockstep::bench

int main(int count, char** words) try {
  using namespace lockstep::bench;
  if (count != 5) throw std::runtime_error("it takes lockstep|lavapipe NAME small|large SECONDS");
  const Measurement result = (std::string_view(words[1]) == "lavapipe"
                                  ? measure<OnLavapipe>
                                  : measure<OnLockstep>)(words[2], words[3], std::stod(words[4]));
  if (!result.failure.empty()) throw std::runtime_error(result.failure + ": " + result.detail);
  fmt::print("run_ms : {}\n", *result["run_ms"]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "lockstep-bench-shader: %s\n", error.what());
  return 1;
}

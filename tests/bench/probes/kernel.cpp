// Checks and times one kernel of the benchmark.
#include <fmt/core.h>

#include <fstream>
#include <sstream>

#include "tests/bench/probes/memory.hpp"
#include "tests/bench/probes/opencl.hpp"
#include "tests/bench/probes/probes.hpp"
#include "tests/bench/timing.hpp"
#include "tests/bench/workload.hpp"

namespace lockstep::bench {
namespace {

cl::NDRange to_range(const std::vector<size_t>& sizes) {
  switch (sizes.size()) {
    case 1: return {sizes[0]};
    case 2: return {sizes[0], sizes[1]};
    case 3: return {sizes[0], sizes[1], sizes[2]};
    default: return cl::NullRange;
  }
}

using Region = std::array<size_t, 3>;

Region whole(ImageSize image) { return {image.width, image.height, 1}; }

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error(fmt::format("cannot read '{}'", path));
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

/// One workload on one device.
class Session {
 public:
  Session(const Target& target, const Workload& workload) : target_(target), workload_(workload) {
    for (const Buffer& buffer : workload.buffers()) memory_.push_back(allocate(buffer));
  }

  /// From source, unless the path of a binary is given. Returns the time taken.
  double build(const Benchmark& benchmark, const std::string& binary = {}) {
    const std::string text =
        read_file(binary.empty() ? fmt::format("{}/{}.cl", LOCKSTEP_BENCH_KERNELS, benchmark.name) : binary);
    const Stopwatch stopwatch;
    program_ = binary.empty() ? cl::Program(target_.context, text)
                              : cl::Program(target_.context, {target_.device},
                                            cl::Program::Binaries(1, {text.begin(), text.end()}));
    program_.build(benchmark.build_options.c_str());
    kernel_ = cl::Kernel(program_, benchmark.name.c_str());
    return stopwatch.milliseconds();
  }

  void save_binary(const std::string& path) const {
    const std::vector<unsigned char> bytes = program_.getInfo<CL_PROGRAM_BINARIES>().at(0);
    std::ofstream(path, std::ios::binary) << std::string(bytes.begin(), bytes.end());
  }

  /// Returns the time from the first enqueue to the end of the last launch. Unless `afresh`, the buffers that
  /// a run leaves fit for the next are not written again.
  double run(bool afresh) {
    for (size_t i = 0; i < memory_.size(); ++i) {
      const Buffer& buffer = workload_.buffers()[i];
      if (afresh || buffer.restored) write(buffer, memory_[i]);
    }
    const Stopwatch stopwatch;
    for (const Launch& launch : workload_.launches()) {
      for (cl_uint i = 0; i < launch.arguments.size(); ++i)
        std::visit([&](const auto& argument) { set_argument(i, argument); }, launch.arguments[i]);
      target_.queue.enqueueNDRangeKernel(kernel_, cl::NullRange, to_range(launch.global),
                                         to_range(launch.local));
    }
    target_.queue.finish();
    return stopwatch.milliseconds();
  }

  std::optional<std::string> find_error() const {
    for (size_t i = 0; i < memory_.size(); ++i) {
      const Buffer& buffer = workload_.buffers()[i];
      if (!buffer.find_error) continue;
      if (auto error = buffer.find_error(read(buffer, memory_[i]))) return error;
    }
    return std::nullopt;
  }

 private:
  cl::Memory allocate(const Buffer& buffer) const {
    if (!buffer.image) return cl::Buffer(target_.context, CL_MEM_READ_WRITE, buffer.initial.size());
    const auto [width, height] = *buffer.image;
    const bool has_floats = buffer.initial.size() == width * height * sizeof(cl_float4);
    const cl::ImageFormat format(CL_RGBA, has_floats ? CL_FLOAT : CL_UNORM_INT8);
    return cl::Image2D(target_.context, CL_MEM_READ_WRITE, format, width, height);
  }

  void write(const Buffer& buffer, const cl::Memory& memory) const {
    const Bytes& bytes = buffer.initial;
    if (buffer.image) {
      target_.queue.enqueueWriteImage(cl::Image2D(memory(), true), CL_TRUE, Region{}, whole(*buffer.image), 0,
                                      0, bytes.data());
    } else {
      target_.queue.enqueueWriteBuffer(cl::Buffer(memory(), true), CL_TRUE, 0, bytes.size(), bytes.data());
    }
  }

  Bytes read(const Buffer& buffer, const cl::Memory& memory) const {
    Bytes bytes(buffer.initial.size());
    if (buffer.image) {
      target_.queue.enqueueReadImage(cl::Image2D(memory(), true), CL_TRUE, Region{}, whole(*buffer.image), 0,
                                     0, bytes.data());
    } else {
      target_.queue.enqueueReadBuffer(cl::Buffer(memory(), true), CL_TRUE, 0, bytes.size(), bytes.data());
    }
    return bytes;
  }

  void set_argument(cl_uint index, const Bytes& value) { kernel_.setArg(index, value.size(), value.data()); }
  void set_argument(cl_uint index, BufferId buffer) { kernel_.setArg(index, memory_[buffer.index]); }
  void set_argument(cl_uint index, LocalMemory local) { kernel_.setArg(index, cl::Local(local.bytes)); }

  const Target& target_;
  const Workload& workload_;
  std::vector<cl::Memory> memory_;
  cl::Program program_;
  cl::Kernel kernel_;
};

}  // namespace

Measurement probe_kernel(Words arguments) {
  const Benchmark& benchmark = find_benchmark(arguments[0]);
  const Workload workload = describe(benchmark, arguments[1]);
  const Target target;
  Session session(target, workload);
  session.build(benchmark);
  Measurement result = time_runs(session, std::stod(arguments[2]));
  if (!result.failure.empty()) return result;
  result.figures.insert({{"operations", workload.operations()},
                         {"arithmetic", static_cast<int>(workload.arithmetic())},
                         {"bytes", workload.bytes()}});
  return result;
}

Measurement probe_first_result(Words arguments) {
  const Benchmark& benchmark = find_benchmark(arguments[0]);
  const Workload workload = describe(benchmark, arguments[1]);
  const std::string action = arguments.size() > 2 ? arguments[2] : "";
  const MemoryWatch memory;
  const Stopwatch stopwatch;
  const Target target;
  const double start_ms = stopwatch.milliseconds();
  Session session(target, workload);
  const double build_ms = session.build(benchmark, action == "load" ? arguments[3] : "");
  const double run_ms = session.run(true);
  Measurement result{.figures = {{"start_ms", start_ms},
                                 {"first_result_ms", build_ms + run_ms},
                                 {"memory_mib", memory.peak() - workload.bytes() / (1 << 20)},
                                 {"helpers_mib", MemoryWatch::helpers()}}};
  if (auto error = session.find_error()) return {"wrong result", *error};
  if (action == "save") session.save_binary(arguments[3]);
  return result;
}

}  // namespace lockstep::bench

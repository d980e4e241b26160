#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

namespace lockstep::bench {

using Bytes = std::vector<std::byte>;

enum class Scale { Small, Large };

enum class Arithmetic { Float, Double, Integer };

/// What exp, log, sin and the like count as, in operations.
inline constexpr double kFunction = 20;

struct ImageSize {
  size_t width;
  size_t height;
};

struct Buffer {
  Bytes initial;
  /// The kernel updates it in place, so it is written again before every run.
  bool restored = false;
  /// Describes the first wrong element of the result, if there is one. Empty for inputs.
  std::function<std::optional<std::string>(const Bytes&)> find_error;
  /// If it is an RGBA image, which has normalised bytes or floats according to its size.
  std::optional<ImageSize> image;
};

struct BufferId {
  size_t index;
};

struct LocalMemory {
  size_t bytes;
};

struct Launch {
  std::vector<size_t> global;
  std::vector<size_t> local;  ///< Empty leaves it to the platform.
  std::vector<std::variant<Bytes, BufferId, LocalMemory>> arguments;
};

/// What one benchmark asks of a platform, and the right answer: data, launches and expected results.
class Workload {
 public:
  explicit Workload(Scale scale) : scale_(scale) {}

  int size(int small, int large) const { return scale_ == Scale::Small ? small : large; }

  /// Seeded, so every platform gets the same data.
  template <class T>
  std::vector<T> random(int count, T low, T high) {
    using Distribution = std::conditional_t<std::is_integral_v<T>, std::uniform_int_distribution<int64_t>,
                                            std::uniform_real_distribution<T>>;
    Distribution distribution(low, high);
    std::vector<T> values(count);
    for (T& value : values) value = static_cast<T>(distribution(generator_));
    return values;
  }

  template <class T>
  BufferId input(const std::vector<T>& values) {
    return add({to_bytes(std::span(values))});
  }

  /// A buffer that the kernel fills. The tolerance is relative above 1 and absolute below.
  template <class T>
  BufferId output(std::vector<T> expected, double tolerance = 0) {
    Bytes unwritten(expected.size() * sizeof(T), std::byte{0xff});
    return add({std::move(unwritten), false, checker(std::move(expected), tolerance)});
  }

  /// A buffer that the kernel updates in place.
  template <class T>
  BufferId updated(const std::vector<T>& initial, std::vector<T> expected) {
    return add({to_bytes(std::span(initial)), true, checker(std::move(expected), 0)});
  }

  /// Working memory that is zero at the start of each run.
  BufferId zeroed(size_t bytes) { return add({Bytes(bytes), true}); }

  /// Makes a buffer of bytes or floats an RGBA image.
  BufferId as_image(BufferId buffer, size_t width, size_t height) {
    buffers_[buffer.index].image = {width, height};
    return buffer;
  }

  /// Adds a launch to each run. The global size is rounded up to a multiple of the local size.
  template <class... Arguments>
  void launch(const std::vector<int>& global, const std::vector<int>& local, const Arguments&... arguments) {
    Launch& added = add_launch(global, local);
    (added.arguments.emplace_back(to_argument(arguments)), ...);
  }

  /// The arithmetic that a run cannot do without, for its roofline limit. A multiply-add counts as two, and
  /// addressing as nothing.
  void needs(double operations, Arithmetic arithmetic) {
    operations_ = operations;
    arithmetic_ = arithmetic;
  }

  double operations() const { return operations_; }
  Arithmetic arithmetic() const { return arithmetic_; }
  /// In all the buffers.
  double bytes() const;
  const std::vector<Buffer>& buffers() const { return buffers_; }
  const std::vector<Launch>& launches() const { return launches_; }

 private:
  template <class T>
  static Bytes to_bytes(std::span<const T> values) {
    const auto bytes = std::as_bytes(values);
    return {bytes.begin(), bytes.end()};
  }

  template <class T>
  static auto to_argument(const T& argument) {
    if constexpr (std::is_arithmetic_v<T>)
      return to_bytes(std::span(&argument, 1));
    else
      return argument;
  }

  template <class T>
  static auto checker(std::vector<T> expected, double tolerance) {
    return [expected = std::move(expected), tolerance](const Bytes& result) -> std::optional<std::string> {
      const auto* actual = reinterpret_cast<const T*>(result.data());
      for (size_t i = 0; i < expected.size(); ++i) {
        const double got = actual[i], wanted = expected[i];
        const bool close = std::abs(got - wanted) <= tolerance * std::max(1.0, std::abs(wanted));
        if (!close) return describe_error(i, got, wanted);
      }
      return std::nullopt;
    };
  }

  static std::string describe_error(size_t index, double actual, double expected);
  BufferId add(Buffer buffer);
  Launch& add_launch(const std::vector<int>& global, const std::vector<int>& local);

  Scale scale_;
  double operations_ = 0;
  Arithmetic arithmetic_ = Arithmetic::Float;
  std::mt19937_64 generator_{1};
  std::vector<Buffer> buffers_;
  std::vector<Launch> launches_;
};

/// `name` is that of the kernel and of its file in kernels/bench/.
struct Benchmark {
  std::string name;
  void (*describe)(Workload&);
  std::string build_options;
  bool is_tuned = true;
};

/// Marks kernels that were written after the compiler was tuned, and that it has never been tuned on.
struct Untuned {};

/// Each file in workloads/ lists its benchmarks in one static object of this type.
struct Registration {
  Registration(std::initializer_list<Benchmark> benchmarks);
  Registration(Untuned, std::initializer_list<Benchmark> benchmarks);
};

/// Sorted by name.
const std::vector<Benchmark>& all_benchmarks();
const Benchmark& find_benchmark(const std::string& name);

/// `scale` is "small" or "large".
Workload describe(const Benchmark& benchmark, const std::string& scale);

}  // namespace lockstep::bench

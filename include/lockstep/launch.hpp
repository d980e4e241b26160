#pragma once

#include <array>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "lockstep/array_view.hpp"
#include "lockstep/error.hpp"
#include "lockstep/extent.hpp"
#include "lockstep/program.hpp"
#include "lockstep/types.hpp"

namespace lockstep {

/// The argument for a `local T*` parameter: room for `size` elements in each tile.
template <class T>
struct local_array {  // NOLINT(readability-identifier-naming)
  explicit local_array(size_t count) : size(count) {}
  size_t size;
};

/// An argument for a shader, with the name of a block, a member or a specialisation constant, or
/// "SET.BINDING".
template <class T>
struct NamedArgument {
  std::string name;
  T value;
};

template <class T>
NamedArgument<T> arg(std::string name, T value) {
  return {std::move(name), std::move(value)};
}

/// A launch of so many work-groups of the size that the kernel fixes, in the order of vkCmdDispatch.
struct groups {  // NOLINT(readability-identifier-naming)
  explicit groups(uint64_t x, uint64_t y = 1, uint64_t z = 1) : counts{x, y, z} {}
  std::array<uint64_t, 3> counts;
};

struct LaunchResult {
  std::vector<Diagnostic> diagnostics;  ///< One for each faulting place in the source.
  std::string printed;                  ///< By the kernel's printf.
  std::chrono::nanoseconds duration{};  ///< From start to end, with any compiling that the launch waited for.
};

namespace detail {

/// The work-items of a launch in a kernel's order, x first, which is the reverse of an extent's.
struct Domain {
  using Size3 = std::array<uint64_t, 3>;

  template <size_t N>
  Domain(const extent<N>& whole) : dimensions(N), global(reversed(whole)) {}
  template <size_t N>
  Domain(const tiled_extent<N>& tiled)
      : dimensions(N), global(reversed(tiled.whole)), local(reversed(tiled.tile)) {}
  Domain(std::integral auto count) : Domain(extent<1>(count)) {}
  Domain(const groups& grid) : dimensions(1), global(grid.counts), counts_groups(true) {}

  template <size_t N>
  static Size3 reversed(const extent<N>& shape) {
    static_assert(N >= 1 && N <= 3, "a launch has one, two or three dimensions");
    Size3 size = {1, 1, 1};
    for (size_t axis = 0; axis < N; ++axis) size[axis] = shape[N - 1 - axis];
    return size;
  }

  unsigned dimensions;
  Size3 global;
  std::optional<Size3> local;
  bool counts_groups = false;  ///< In `global`.
};

/// An argument with its type spelled out. It points at the caller's object.
struct Argument {
  enum class Kind { Value, View, ConstView, Local, Null };
  Kind kind;
  Type type;
  const void* data = nullptr;
  size_t count = 0;
  std::span<const size_t> shape = {};  ///< Of a view.
  std::string_view name = {};
};

template <class T>
Argument to_argument(const T& value) {
  static_assert(!std::is_pointer_v<T> && !std::is_array_v<T> && std::is_trivially_copyable_v<T> &&
                    !std::ranges::borrowed_range<T>,
                "an argument is a number, a vector, a plain struct, a local_array or an array_view: "
                "wrap a pointer, a span or a container in an array_view");
  return {Argument::Kind::Value, kTypeOf<T>, &value, 1};
}
template <class T, size_t N>
Argument to_argument(const array_view<T, N>& view) {
  return {std::is_const_v<T> ? Argument::Kind::ConstView : Argument::Kind::View,
          kTypeOf<std::remove_const_t<T>>, view.data(), view.size(), view.extent().lengths()};
}
template <class T>
Argument to_argument(const local_array<T>& block) {
  return {Argument::Kind::Local, kTypeOf<T>, nullptr, block.size};
}
inline Argument to_argument(std::nullptr_t) { return {Argument::Kind::Null, {}}; }
template <class T>
Argument to_argument(const NamedArgument<T>& named) {
  Argument argument = to_argument(named.value);
  argument.name = named.name;
  return argument;
}

enum class Faults { Report, Return };

LOCKSTEP_API LaunchResult launch(const Domain& domain, const Kernel& kernel,
                                 std::span<const Argument> arguments, Faults faults);

}  // namespace detail

/// Runs the kernel once for each index of an extent or a tiled_extent, and returns when all are done. The
/// last dimension is the kernel's get_global_id(0).
///
/// Throws a LaunchError if the arguments do not suit the kernel. What it prints goes to standard output, and
/// each new diagnostic to standard error. If one fails the launch, this then throws a KernelFault.
template <class... Arguments>
LaunchResult parallel_for_each(const detail::Domain& domain, const Kernel& kernel,
                               const Arguments&... arguments) {
  const std::array<detail::Argument, sizeof...(Arguments)> list = {detail::to_argument(arguments)...};
  return detail::launch(domain, kernel, list, detail::Faults::Report);
}

/// The same, but it writes nothing and throws no KernelFault: the result tells what happened.
template <class... Arguments>
[[nodiscard]] LaunchResult try_parallel_for_each(const detail::Domain& domain, const Kernel& kernel,
                                                 const Arguments&... arguments) {
  const std::array<detail::Argument, sizeof...(Arguments)> list = {detail::to_argument(arguments)...};
  return detail::launch(domain, kernel, list, detail::Faults::Return);
}

}  // namespace lockstep

#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "emulator/engine/size3.hpp"
#include "frontend/library/image_layout.h"
#include "isa/notes.hpp"
#include "lockstep/config.hpp"
#include "lockstep/error.hpp"

namespace lockstep::isa {
struct Module;
}
namespace lockstep::engine {
class Observer;
}

namespace lockstep::device {

using lockstep::Diagnostic;
using lockstep::Engine;

struct Allocation {
  uint64_t base = 0;
  uint64_t size = 0;

  bool operator==(const Allocation&) const = default;
};

/// The bounds of a pointer to the host's ordinary memory: the user address space above the first page.
inline constexpr Allocation kSystemMemory{4096, (uint64_t{1} << 48) - 4096};

using ImageFacts = std::array<uint64_t, ImageFactCount>;

/// What the host has said that kernels may do with a buffer. Only checks heed it.
enum class Permission : uint8_t { ReadWrite, ReadOnly, WriteOnly };

/// A pointer to global or constant memory. All zeros is null.
struct PointerArgument {
  Allocation bounds;
  uint64_t offset = 0;
  std::optional<ImageFacts> image;  ///< If it points at texels.
  Permission permission = Permission::ReadWrite;
};

struct LocalArgument {
  uint64_t size;
};

/// The bytes of a scalar or an aggregate, a pointer, or the size of a block of local memory.
using Argument = std::variant<std::vector<uint8_t>, PointerArgument, LocalArgument>;

using engine::Size3;
using engine::volume;

struct Range {
  unsigned dimensions = 1;
  Size3 offset = {0, 0, 0};
  Size3 global = {1, 1, 1};
  /// If it does not divide `global`, the last work-groups are smaller. If absent, one that does is chosen.
  std::optional<Size3> local;
};

/// One run of a kernel. The arguments and the range have been checked against the kernel and the device.
struct Launch {
  Range range;
  std::vector<Argument> arguments;
  unsigned subgroup_size = 32;
  uint64_t max_group_size = 1024;  ///< For choosing a local size.
  Engine engine = Engine::Auto;
  double timeout = 0;  ///< In seconds; 0 for none.
  /// Run one subgroup at a time even if the kernel cannot tell, so that a racy one acts as it would at this
  /// size.
  bool exact_subgroups = false;
  /// An argument, or a pointer that is looked up, may have the bounds kSystemMemory.
  bool reaches_system_memory = false;
  /// The live allocation that holds an address, or else ends at it. Called from any worker. The arguments
  /// and the program's own variables are found without it.
  std::function<std::optional<Allocation>(uint64_t address)> find_allocation;

  /// To run in the kernel's place: a portable module with the program's globals, whose function 0 has the
  /// kernel's parameters. Its code is kept for later launches that name the same object.
  std::shared_ptr<const isa::Module> instrumented;
  /// Who is shown each Op::Observe, by Probe::Observer. With any, `exact_subgroups` must be set.
  std::array<engine::Observer*, isa::Probe::Observers> observers{};
  /// Runs work-groups and subgroups on one thread, in an order that this shuffles. Needs `exact_subgroups`.
  std::optional<uint64_t> seed;
};

struct LaunchResult {
  std::vector<Diagnostic> diagnostics;  ///< One for each faulting place in the source.
  std::string printed;
};

}  // namespace lockstep::device

#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace lockstep {

enum class Engine {
  Auto,  ///< Interprets small launches, and compiles the others.
  Interpreter,
  Jit,
};

/// What the device calls itself. It runs the same way under each.
enum class DeviceType { Gpu, Cpu, Accelerator, Custom };

/// Kinds of fault to look for, which `|` combines: see docs/check.md.
enum class Check : unsigned {
  None = 0,
  Bounds = 1,
  Race = 2,
  Uninit = 4,
  Barrier = 8,
  Subgroup = 16,
  Api = 32,
  All = 63,
  SameValue = 64,  ///< Races in which both work-items write the same value. Not part of All.
};

constexpr Check operator|(Check a, Check b) {
  return static_cast<Check>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}
/// Whether the two have a kind in common.
constexpr bool operator&(Check a, Check b) {
  return (static_cast<unsigned>(a) & static_cast<unsigned>(b)) != 0;
}

/// The settings of a device. Each is also a flag and a LOCKSTEP_* variable: see docs/settings.md.
struct Config {
  /// A power of two from 1 to 128. If absent, the profile's, or else 32.
  std::optional<unsigned> subgroup_size;
  Engine engine = Engine::Auto;
  /// The most threads that run one launch. 0 means one for each processor.
  unsigned threads = 0;
  /// The GPU to imitate: a built-in profile's name, or a TOML file. Several, with commas between them, give
  /// a device each.
  std::string profile;
  DeviceType device_type = DeviceType::Gpu;
  /// How many devices the OpenCL platform has.
  unsigned devices = 1;
  Check check = Check::None;
  /// If present, work-groups and subgroups run on one thread, in an order that this shuffles.
  std::optional<uint64_t> seed;
  /// A file, ending in .json or .sarif, to which the faults are also written.
  std::string report;
  /// A TOML file that lists faults which are not to be reported.
  std::string suppressions;
  /// The seconds after which a launch is stopped and fails. 0 means no limit.
  double timeout = 0;
  /// Where compiled code is kept between runs. If empty, in the user's cache folder.
  std::string cache_dir;
  /// The most that is kept there, in MiB. 0 switches the cache off.
  unsigned cache_size = 256;
};

}  // namespace lockstep

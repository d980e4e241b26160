#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "frontend/program.hpp"

// Just enough of a Vulkan program to run a compute shader on Mesa's lavapipe. Failures throw.

namespace lockstep::vulkan {

struct Image {
  frontend::ImageType type;
  std::string format;  ///< As in GLSL.
  std::array<uint32_t, 3> size;
};

struct Descriptor {
  uint32_t set = 0;
  uint32_t binding = 0;
  std::span<std::byte> memory;
  bool is_uniform = false;
  std::optional<Image> image;
};

struct Dispatch {
  std::vector<uint32_t> spirv;
  std::string entry_point = "main";
  std::map<uint32_t, uint32_t> constants;
  std::vector<Descriptor> descriptors;
  std::vector<std::byte> push_constants;
  std::array<uint32_t, 3> groups;
};

unsigned subgroup_size();

/// A dispatch with its pipeline built, and its own copies of the memory.
class Job {
 public:
  explicit Job(const Dispatch& dispatch);
  ~Job();

  /// Returns when it is done.
  void run() const;
  /// Copies the results to the descriptors' memory.
  void read_back() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace lockstep::vulkan

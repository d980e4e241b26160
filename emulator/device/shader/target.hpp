#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/shader.hpp"

// The names by which a host gives a shader its arguments. Bad input throws an Error that names the cause.

namespace lockstep::device {

/// What an argument is for: a whole resource, one member of its block, or a specialisation constant.
struct Target {
  bool is_constant = false;
  size_t index = 0;  ///< Among the shader's resources or its constants.
  std::optional<size_t> field;

  auto operator<=>(const Target&) const = default;
};

/// A resource goes by its variable, its block or its slot, and a member by its own name, alone or after any
/// of those and a dot. A constant goes by its name or as "constant.ID".
Target find_target(const frontend::Shader& shader, std::string_view name);

bool names_constant(const frontend::Shader& shader, std::string_view name);

struct Request {
  std::string_view name;
  bool is_plain = false;  ///< One number or vector.
};

/// Requests with no name go, in order, to the resources in use that no other names. A plain one takes only
/// the next member of a uniform block or of the push constants.
std::vector<Target> match_targets(const frontend::Shader& shader, std::span<const Request> requests);

/// Its shortest sure name.
std::string name_of(const frontend::Shader& shader, const Target& target);
/// For messages: "storage buffer 'data' (0.1)".
std::string describe(const frontend::Shader& shader, const Target& target);

/// Whether a member may be given a buffer, to hold its address. Besides references, GLSL and HLSL keep those
/// in 64-bit numbers.
bool holds_address(const frontend::Resource& resource, const frontend::Field& field);

/// As GLSL would have it, near enough: "readonly buffer Input { float x[]; } input".
std::string declaration(const frontend::Resource& resource);
std::string declaration(const frontend::Field& field);
/// The same without the members.
std::string heading(const frontend::Resource& resource);

}  // namespace lockstep::device

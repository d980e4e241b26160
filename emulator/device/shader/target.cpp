#include "emulator/device/shader/target.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "emulator/device/error.hpp"

namespace lockstep::device {
namespace {

using frontend::Field;
using frontend::Resource;
using frontend::Shader;

std::string numbered(const frontend::SpecializationConstant& constant) {
  return fmt::format("constant.{}", constant.id);
}

/// An unnamed member has its position for a name, which means nothing by itself.
bool has_own_name(const Field& field) { return field.name.find_first_of("0123456789") != 0; }

std::vector<Target> resources_named(const Shader& shader, std::string_view name) {
  std::vector<Target> found;
  for (size_t index = 0; index < shader.resources.size(); ++index) {
    const Resource& resource = shader.resources[index];
    if (name == resource.name || name == resource.slot) found.push_back({.index = index});
  }
  return found;
}

std::vector<Target> others_named(const Shader& shader, std::string_view name) {
  std::vector<Target> found;
  for (size_t index = 0; index < shader.constants.size(); ++index) {
    // Several constants may share an id, and then a value.
    if (name == shader.constants[index].name || name == numbered(shader.constants[index])) {
      if (found.empty()) found.push_back({.is_constant = true, .index = index});
    }
  }
  for (size_t index = 0; index < shader.resources.size(); ++index) {
    const Resource& resource = shader.resources[index];
    if (name == resource.block.name) found.push_back({.index = index});
    for (size_t member = 0; member < resource.block.fields.size(); ++member) {
      const Field& field = resource.block.fields[member];
      if (!name.ends_with(field.name) || name == resource.block.name) continue;
      const std::string_view prefix = name.substr(0, name.size() - field.name.size());
      const auto is_after = [&](const std::string& owner) { return prefix == owner + '.'; };
      if (prefix.empty()
              ? has_own_name(field)
              : is_after(resource.name) || is_after(resource.block.name) || is_after(resource.slot))
        found.push_back({.index = index, .field = member});
    }
  }
  return found;
}

/// Variables that share a slot share their memory, so any one that is in use stands for all.
std::vector<Target> candidates(const Shader& shader, std::string_view name) {
  std::vector<Target> found = resources_named(shader, name);
  if (found.empty()) found = others_named(shader, name);
  const auto is_idle = [&](const Target& target) {
    return !target.is_constant && !shader.resources[target.index].is_used;
  };
  if (!std::ranges::all_of(found, is_idle)) std::erase_if(found, is_idle);
  const auto is_alias = [&](const Target& target) {
    return !target.is_constant && !target.field &&
           shader.resources[target.index].slot == shader.resources[found[0].index].slot;
  };
  if (!found.empty() && std::ranges::all_of(found, is_alias)) found.resize(1);
  return found;
}

std::string list_names(const Shader& shader) {
  std::vector<std::string> names;
  for (size_t index = 0; index < shader.resources.size(); ++index) {
    const Resource& resource = shader.resources[index];
    names.push_back(fmt::format("{} ({})", display_name(resource), resource.slot));
    for (size_t member = 0; member < resource.block.fields.size(); ++member) {
      if (resource.block.fields[member].name != display_name(resource))
        names.push_back(name_of(shader, {.index = index, .field = member}));
    }
  }
  for (size_t index = 0; index < shader.constants.size(); ++index)
    names.push_back(name_of(shader, {.is_constant = true, .index = index}));
  return names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "));
}

/// Hands out what no name has claimed.
class Leftovers {
 public:
  Leftovers(const Shader& shader, const std::set<Target>& named) : shader_(shader) {
    for (const Target& target : named) claim(target);
  }

  std::optional<Target> take(bool is_plain) {
    for (size_t index = 0; index < shader_.resources.size(); ++index) {
      const Resource& resource = shader_.resources[index];
      const bool is_begun = slots_.contains(resource.slot);
      if (!resource.is_used || claimed_.contains({.index = index})) continue;
      if (!is_plain || !resource.is_by_value()) {
        if (!is_begun) return claim({.index = index});
        continue;
      }
      for (size_t member = 0; member < resource.block.fields.size(); ++member) {
        if (!claimed_.contains({.index = index, .field = member}))
          return claim({.index = index, .field = member});
      }
    }
    return std::nullopt;
  }

 private:
  Target claim(const Target& target) {
    claimed_.insert(target);
    if (!target.is_constant) slots_.insert(shader_.resources[target.index].slot);
    return target;
  }

  const Shader& shader_;
  std::set<Target> claimed_;
  std::set<std::string> slots_;
};

std::string image_type_name(const Resource& resource) {
  constexpr std::array kShapes = {"1D", "Buffer", "1DArray", "2D", "2DArray", "3D"};
  const char* sign = resource.texel.is_real ? "" : resource.texel.element.starts_with('u') ? "u" : "i";
  return fmt::format("{}image{}", sign, kShapes[static_cast<size_t>(*resource.image)]);
}

std::string spell(const Resource& resource, const std::string& members) {
  constexpr std::array kKeywords = {"buffer", "uniform", "", "push_constant"};
  const auto spaced = [](const std::string& word) { return word.empty() ? word : ' ' + word; };
  const std::string type = resource.image
                               ? image_type_name(resource) + spaced(resource.texel.name)
                               : kKeywords[static_cast<size_t>(resource.kind)] + spaced(resource.block.name);
  return (resource.is_read_only && !resource.is_by_value() ? "readonly " : "") + type + members +
         spaced(resource.name);
}

}  // namespace

Target find_target(const Shader& shader, std::string_view name) {
  const std::vector<Target> found = candidates(shader, name);
  if (found.empty()) {
    refuse(Problem::ArgumentIndex, "shader {} has no argument '{}'; it has {}", shader.name, name,
           list_names(shader));
  }
  if (found.size() == 1) return found[0];
  std::vector<std::string> meanings;
  meanings.reserve(found.size());
  for (const Target& target : found) meanings.push_back(name_of(shader, target));
  refuse(Problem::ArgumentIndex, "'{}' could mean {}", name, fmt::join(meanings, " or "));
}

bool names_constant(const Shader& shader, std::string_view name) {
  if (name.empty() || shader.constants.empty()) return false;
  const std::vector<Target> found = candidates(shader, name);
  return found.size() == 1 && found[0].is_constant;
}

std::vector<Target> match_targets(const Shader& shader, std::span<const Request> requests) {
  std::vector<Target> targets(requests.size());
  std::set<Target> named;
  for (size_t index = 0; index < requests.size(); ++index) {
    if (requests[index].name.empty()) continue;
    targets[index] = find_target(shader, requests[index].name);
    if (!named.insert(targets[index]).second)
      refuse(Problem::ArgumentIndex, "{} is given twice", describe(shader, targets[index]));
  }
  Leftovers leftovers(shader, named);
  for (size_t index = 0; index < requests.size(); ++index) {
    if (!requests[index].name.empty()) continue;
    const std::optional<Target> next = leftovers.take(requests[index].is_plain);
    if (!next) {
      refuse(Problem::ArgumentIndex, "shader {} has nothing left for argument {}; it has {}", shader.name,
             index, list_names(shader));
    }
    targets[index] = *next;
  }
  return targets;
}

std::string name_of(const Shader& shader, const Target& target) {
  const auto is_sure = [&](const std::string& name) {
    return !name.empty() && candidates(shader, name).size() == 1 &&
           candidates(shader, name)[0].index == target.index;
  };
  if (target.is_constant) {
    const frontend::SpecializationConstant& constant = shader.constants[target.index];
    return is_sure(constant.name) ? constant.name : numbered(constant);
  }
  const Resource& resource = shader.resources[target.index];
  std::string whole = is_sure(display_name(resource)) ? display_name(resource) : resource.slot;
  if (!target.field) return whole;
  const std::string& member = resource.block.fields[*target.field].name;
  if (is_sure(member) && candidates(shader, member)[0] == target) return member;
  return fmt::format("{}.{}", whole == member ? resource.slot : whole, member);
}

std::string describe(const Shader& shader, const Target& target) {
  if (target.is_constant) return fmt::format("specialisation constant '{}'", name_of(shader, target));
  constexpr std::array kKinds = {"storage buffer", "uniform block", "image", "push constant block"};
  const Resource& resource = shader.resources[target.index];
  const std::string name =
      resource.name.empty() && !resource.block.name.empty() ? resource.block.name : display_name(resource);
  std::string text = fmt::format("{} '{}'", kKinds[static_cast<size_t>(resource.kind)], name);
  if (resource.kind != Resource::Kind::PushConstants && name != resource.slot)
    text += " (" + resource.slot + ')';
  const std::vector<Field>& fields = resource.block.fields;
  return target.field ? fmt::format("member '{}' of {}", fields[*target.field].name, text) : text;
}

bool holds_address(const Resource& resource, const Field& field) {
  const bool is_wide = field.type_name == "uvec2" || (field.element == "ulong" && field.axes.empty());
  return field.pointee || (is_wide && resource.is_by_value());
}

std::string declaration(const Field& field) {
  const size_t extents = std::min(field.type_name.find('['), field.type_name.size());
  return fmt::format("{} {}{}", field.type_name.substr(0, extents), field.name,
                     field.type_name.substr(extents));
}

std::string declaration(const Resource& resource) {
  std::string members;
  for (const Field& field : resource.block.fields) members += ' ' + declaration(field) + ';';
  return spell(resource, resource.image ? "" : " {" + members + " }");
}

std::string heading(const Resource& resource) { return spell(resource, ""); }

}  // namespace lockstep::device

#include "emulator/device/profiles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "emulator/device/toml_file.hpp"
#include "isa/error.hpp"

namespace lockstep::device {
namespace {

struct BuiltIn {
  std::string_view name;
  std::string_view toml;
};

// docs/profiles.md gives the source of each figure.
constexpr BuiltIn kBuiltIns[] = {
    {"nvidia", R"(
      subgroup_sizes = [32]
      local_memory = 49152
      max_constant_buffer = 65536
      max_parameters_size = 4352
    )"},
    {"amd-gcn", R"(
      subgroup_sizes = [64]
      max_group_size = 256
      max_required_group_size = 1024
      max_local_size = [1024, 1024, 1024]
    )"},
    {"amd-rdna", R"(
      base = "amd-gcn"
      subgroup_sizes = [32, 64]
      subgroup_size = 32
    )"},
    {"intel", R"(
      subgroup_sizes = [8, 16, 32]
      subgroup_size = 16
      fp64 = false
    )"},
    {"apple", R"(
      subgroup_sizes = [32]
      max_group_size = 256
      local_memory = 32768
      fp64 = false
    )"},
    {"mali", R"(
      subgroup_sizes = [4, 8, 16]
      subgroup_size = 16
      max_group_size = 384
      local_memory = 32768
      fp64 = false
    )"},
    {"adreno", R"(
      subgroup_sizes = [64, 128]
      subgroup_size = 64
      local_memory = 32768
      max_constant_buffer = 65536
      max_parameters_size = 1024
      fp64 = false
    )"},
};

constexpr int64_t kMaxGroupSize = 8192;
constexpr int64_t kMaxLocalMemory = 16 << 20;
constexpr int64_t kMaxMemory = int64_t{1} << 48;
constexpr uint64_t kMaxFileSize = 1 << 20;

const BuiltIn* find_built_in(std::string_view name) {
  const auto* found = std::ranges::find(kBuiltIns, name, &BuiltIn::name);
  return found == std::end(kBuiltIns) ? nullptr : found;
}

// Each reader throws an InputError that says what the value must be.

int64_t read_number(const toml::node& node, int64_t least, int64_t most) {
  const std::optional<int64_t> number = node.value_exact<int64_t>();
  if (!number || *number < least || *number > most) {
    throw InputError(fmt::format("a whole number from {} to {}", least, most));
  }
  return *number;
}

template <class T>
T read_exactly(const toml::node& node, const char* expected) {
  const std::optional<T> value = node.value_exact<T>();
  if (!value) throw InputError(expected);
  return *value;
}

unsigned read_subgroup_size(const toml::node& node, const std::vector<unsigned>& choices) {
  const auto found = std::ranges::find(choices, node.value_exact<int64_t>().value_or(0));
  if (found == choices.end()) throw InputError(fmt::format("from among {}", fmt::join(choices, ", ")));
  return *found;
}

void read_base(const toml::node& node, Description& device) {
  const std::string name = node.value_or(std::string());
  if (!find_built_in(name)) throw InputError(fmt::format("one of {}", fmt::join(built_in_profiles(), ", ")));
  apply_profile(name, device);
}

void read_subgroup_sizes(const toml::node& node, Description& device) {
  const toml::array* sizes = node.as_array();
  if (!sizes || sizes->empty()) throw InputError("a list of sizes, such as [16, 32]");
  std::vector<unsigned> listed;
  for (const toml::node& size : *sizes)
    listed.push_back(read_subgroup_size(size, Description().subgroup_sizes));
  if (std::ranges::count(listed, device.subgroup_size) == 0) device.subgroup_size = listed.front();
  std::ranges::sort(listed);
  device.subgroup_sizes.assign(listed.begin(), std::ranges::unique(listed).begin());
}

void read_max_group_size(const toml::node& node, Description& device) {
  device.max_required_group_size = device.max_group_size = read_number(node, 1, kMaxGroupSize);
  device.max_local_size.fill(device.max_group_size);
}

void read_max_local_size(const toml::node& node, Description& device) {
  const toml::array* sizes = node.as_array();
  if (!sizes || sizes->size() != 3) throw InputError("a list of three sizes");
  for (size_t axis = 0; axis < 3; ++axis)
    device.max_local_size[axis] = read_number((*sizes)[axis], 1, kMaxGroupSize);
}

template <auto kField>
void read_text(const toml::node& node, Description& device) {
  device.*kField = read_exactly<std::string>(node, "text in quotes");
}

template <auto kField>
void read_flag(const toml::node& node, Description& device) {
  device.*kField = read_exactly<bool>(node, "true or false");
}

template <auto kField, int64_t kLeast, int64_t kMost>
void read_limit(const toml::node& node, Description& device) {
  device.*kField = read_number(node, kLeast, kMost);
}

struct Key {
  std::string_view name;
  void (*read)(const toml::node&, Description&);
};

/// Applied in this order, whatever the file's, since some keys set defaults for later ones.
constexpr Key kKeys[] = {
    {"base", read_base},
    {"name", read_text<&Description::name>},
    {"vendor", read_text<&Description::vendor>},
    {"vendor_id", read_limit<&Description::vendor_id, 0, UINT32_MAX>},
    {"subgroup_sizes", read_subgroup_sizes},
    {"subgroup_size",
     [](const toml::node& node, Description& device) {
       device.subgroup_size = read_subgroup_size(node, device.subgroup_sizes);
     }},
    {"max_group_size", read_max_group_size},
    {"max_required_group_size",
     [](const toml::node& node, Description& device) {
       device.max_required_group_size = read_number(node, device.max_group_size, kMaxGroupSize);
     }},
    {"max_local_size", read_max_local_size},
    {"local_memory", read_limit<&Description::local_memory, 0, kMaxLocalMemory>},
    {"max_constant_buffer", read_limit<&Description::max_constant_buffer, 1, kMaxMemory>},
    {"max_parameters_size", read_limit<&Description::max_parameters_size, 256, 65536>},
    {"global_memory",
     [](const toml::node& node, Description& device) {
       device.global_memory = read_number(node, 1, kMaxMemory);
       device.max_allocation = std::min(device.max_allocation, device.global_memory);
     }},
    {"max_allocation", read_limit<&Description::max_allocation, 1, kMaxMemory>},
    {"fp16", read_flag<&Description::fp16>},
    {"fp64", read_flag<&Description::fp64>},
    {"atomic64", read_flag<&Description::atomic64>},
    {"images", read_flag<&Description::images>},
};

toml::table parse(const std::string& entry) {
  const BuiltIn* built_in = find_built_in(entry);
  return built_in ? toml::parse(built_in->toml) : read_toml(entry, kMaxFileSize);
}

bool is_file(std::string_view path) {
  std::error_code unreadable;
  return std::filesystem::is_regular_file(path, unreadable);
}

/// The length of the first entry. A path may have commas, so this is the shortest run of parts that names
/// something, or else the first part.
size_t first_entry_size(std::string_view list) {
  const auto part_end = [&](size_t from) { return std::min(list.find(',', from), list.size()); };
  for (size_t end = part_end(0);; end = part_end(end + 1)) {
    if (find_built_in(list.substr(0, end)) || is_file(list.substr(0, end))) return end;
    if (end == list.size()) return part_end(0);
  }
}

std::string resolve(std::string_view entry) {
  if (find_built_in(entry)) return std::string(entry);
  if (is_file(entry)) return std::filesystem::absolute(entry);
  throw InputError(
      fmt::format("'{}' is neither a file nor one of {}", entry, fmt::join(built_in_profiles(), ", ")));
}

}  // namespace

std::vector<std::string_view> built_in_profiles() {
  std::vector<std::string_view> names;
  for (const BuiltIn& profile : kBuiltIns) names.push_back(profile.name);
  return names;
}

std::vector<std::string> split_profiles(std::string_view list) {
  if (list.empty()) return {};
  if (is_file(list)) return {resolve(list)};
  std::vector<std::string> entries;
  for (size_t start = 0; start <= list.size();) {
    const size_t size = first_entry_size(list.substr(start));
    entries.push_back(resolve(list.substr(start, size)));
    start += size + 1;
  }
  return entries;
}

void apply_profile(const std::string& entry, Description& device) {
  const toml::table profile = parse(entry);
  const auto key_names = kKeys | std::views::transform(&Key::name);
  for (const auto& [key, value] : profile) {
    if (std::ranges::count(key_names, key.str()) > 0) continue;
    refuse_toml(entry, key.source(),
                fmt::format("'{}' is not one of {}", key.str(), fmt::join(key_names, ", ")));
  }
  for (const Key& key : kKeys) {
    const toml::node* node = profile.get(key.name);
    try {
      if (node) key.read(*node, device);
    } catch (const InputError& expected) {
      refuse_toml(entry, node->source(), fmt::format("{} must be {}", key.name, expected.what()));
    }
  }
}

}  // namespace lockstep::device

#include "emulator/device/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <filesystem>

#include "emulator/device/checks/checks.hpp"
#include "emulator/device/checks/report_file.hpp"
#include "emulator/device/profiles.hpp"
#include "isa/error.hpp"

namespace lockstep::device {
namespace {

constexpr unsigned kMaxThreads = 4096;
constexpr unsigned kMaxDevices = 16;
constexpr unsigned kMaxCacheSize = 1 << 20;
constexpr double kMaxSeconds = 1e9;

// In the order of the enums.
constexpr std::array<std::string_view, 3> kEngines = {"auto", "interpreter", "jit"};
constexpr std::array<std::string_view, 4> kDeviceTypes = {"gpu", "cpu", "accelerator", "custom"};

uint64_t parse_number(std::string_view text, uint64_t least, uint64_t most) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || number < least || number > most) {
    throw InputError(fmt::format("'{}' is not a whole number from {} to {}", text, least, most));
  }
  return number;
}

double parse_seconds(std::string_view text) {
  double seconds = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seconds);
  if (error != std::errc() || end != text.end() || !(seconds >= 0 && seconds <= kMaxSeconds))
    throw InputError(fmt::format("'{}' is not a number of seconds from 0 to {}", text, kMaxSeconds));
  return seconds;
}

template <class Choices>
size_t parse_choice(std::string_view text, const Choices& choices) {
  const auto found =
      std::ranges::find_if(choices, [&](const auto& choice) { return fmt::to_string(choice) == text; });
  if (found == choices.end()) {
    throw InputError(fmt::format("'{}' is not one of {}", text, fmt::join(choices, ", ")));
  }
  return found - choices.begin();
}

template <class Enum>
std::string format_choice(Enum value, std::span<const std::string_view> names) {
  const auto index = static_cast<size_t>(value);
  return index < names.size() ? std::string(names[index]) : std::to_string(index);
}

std::string absolute_profiles(std::string_view list) {
  return fmt::to_string(fmt::join(split_profiles(list), ","));
}

std::string absolute_or_empty(const std::string& path) {
  return path.empty() ? path : std::filesystem::absolute(path).string();
}

constexpr Setting kSettings[] = {
    {"subgroup-size", "LOCKSTEP_SUBGROUP_SIZE", "N",
     "Lanes in a subgroup: a power of two from 1 to 128 (default 32, or the profile's)",
     [](Config& config, std::string_view text) {
       const std::vector<unsigned> sizes = Description().subgroup_sizes;
       config.subgroup_size = sizes[parse_choice(text, sizes)];
     },
     [](const Config& config) { return config.subgroup_size ? std::to_string(*config.subgroup_size) : ""; }},
    {"engine", "LOCKSTEP_ENGINE", "auto|interpreter|jit",
     "What runs kernels; auto, the default, interprets small launches and compiles the others",
     [](Config& config, std::string_view text) { config.engine = Engine(parse_choice(text, kEngines)); },
     [](const Config& config) { return format_choice(config.engine, kEngines); }},
    {"threads", "LOCKSTEP_THREADS", "N",
     "The most threads that run one launch; 0, the default, means one for each processor",
     [](Config& config, std::string_view text) { config.threads = parse_number(text, 0, kMaxThreads); },
     [](const Config& config) { return std::to_string(config.threads); }},
    {"profile", "LOCKSTEP_PROFILE", "NAME|FILE",
     "The GPU to imitate: nvidia, amd-gcn, amd-rdna, intel, apple, mali, adreno or a TOML file",
     [](Config& config, std::string_view text) { config.profile = absolute_profiles(text); },
     [](const Config& config) { return absolute_profiles(config.profile); }},
    {"device-type", "LOCKSTEP_DEVICE_TYPE", "gpu|cpu|accelerator|custom",
     "What the device calls itself (default gpu)",
     [](Config& config, std::string_view text) {
       config.device_type = DeviceType(parse_choice(text, kDeviceTypes));
     },
     [](const Config& config) { return format_choice(config.device_type, kDeviceTypes); }},
    {"devices", "LOCKSTEP_DEVICES", "N", "How many devices the OpenCL platform has (default 1)",
     [](Config& config, std::string_view text) { config.devices = parse_number(text, 1, kMaxDevices); },
     [](const Config& config) { return std::to_string(config.devices); }},
    {"check", "LOCKSTEP_CHECK", "[=KINDS]",
     "Look for faults: all, or some of bounds,race,uninit,barrier,subgroup,api,same-value",
     [](Config& config, std::string_view text) { config.check = parse_checks(text); },
     [](const Config& config) { return format_checks(config.check); }, "all"},
    {"seed", "LOCKSTEP_SEED", "N",
     "Run work-groups and subgroups on one thread, in an order that this shuffles",
     [](Config& config, std::string_view text) { config.seed = parse_number(text, 0, UINT64_MAX); },
     [](const Config& config) { return config.seed ? std::to_string(*config.seed) : ""; }},
    {"report", "LOCKSTEP_REPORT", "FILE", "Also write the faults to a .json, .jsonl or .sarif file",
     [](Config& config, std::string_view text) { check_report_name(config.report = text); },
     [](const Config& config) { return absolute_or_empty(config.report); }},
    {"suppressions", "LOCKSTEP_SUPPRESSIONS", "FILE", "A TOML file that lists the faults not to report",
     [](Config& config, std::string_view text) { const Suppressions readable(config.suppressions = text); },
     [](const Config& config) { return absolute_or_empty(config.suppressions); }},
    {"timeout", "LOCKSTEP_TIMEOUT", "SECONDS",
     "Stop a launch that runs for longer, and say where it was (default 0: no limit)",
     [](Config& config, std::string_view text) { config.timeout = parse_seconds(text); },
     [](const Config& config) { return fmt::to_string(config.timeout); }},
    {"cache-dir", "LOCKSTEP_CACHE_DIR", "FOLDER", "Where compiled code is kept (default ~/.cache/lockstep)",
     [](Config& config, std::string_view text) { config.cache_dir = text; },
     [](const Config& config) { return absolute_or_empty(config.cache_dir); }},
    {"cache-size", "LOCKSTEP_CACHE_SIZE", "MIB",
     "The most that is kept there (default 256); 0 switches the cache off",
     [](Config& config, std::string_view text) { config.cache_size = parse_number(text, 0, kMaxCacheSize); },
     [](const Config& config) { return std::to_string(config.cache_size); }},
};

void apply(const Setting& setting, Config& config, std::string_view text, const char* source) {
  if (text.empty()) return;
  try {
    setting.parse(config, text);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", source, error.what()));
  }
}

}  // namespace

std::span<const Setting> settings() { return kSettings; }

Config config_from_environment() {
  Config config;
  for (const Setting& setting : kSettings) {
    if (const char* text = std::getenv(setting.variable)) apply(setting, config, text, setting.variable);
  }
  return config;
}

void validate(const Config& config) {
  Config scratch;
  for (const Setting& setting : kSettings) apply(setting, scratch, setting.format(config), setting.name);
}

}  // namespace lockstep::device

#include "emulator/device/recording.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <mutex>
#include <optional>
#include <set>
#include <sstream>

#include "emulator/device/report.hpp"
#include "frontend/names.hpp"
#include "frontend/process/socket.hpp"

namespace lockstep::device {
namespace {

constexpr std::string_view kLaunch = "launch";
constexpr std::string_view kRead = "read";

/// Where memory got its contents.
struct Origin {
  Allocation memory;
  std::string name = "buffer";
  std::string element;
  uint64_t components = 1;
};

class Origins {
 public:
  /// Never destroyed, since a host may release buffers while it exits.
  static Origins& instance() {
    static auto* origins = new Origins;
    return *origins;
  }

  void set(Origin origin) {
    const std::scoped_lock lock(mutex_);
    const uint64_t start = origin.memory.base;
    by_start_[start] = std::move(origin);
  }

  /// The one that holds the start of `memory`, or else the first that starts within it.
  std::optional<Origin> find(Allocation memory) {
    const std::scoped_lock lock(mutex_);
    const auto after = by_start_.upper_bound(memory.base);
    if (after != by_start_.begin()) {
      const Origin& before = std::prev(after)->second;
      if (memory.base - before.memory.base < before.memory.size) return before;
    }
    if (after != by_start_.end() && after->first - memory.base < memory.size) return after->second;
    return std::nullopt;
  }

  void share(Allocation memory) {
    const std::scoped_lock lock(mutex_);
    shared_.insert(memory.base);
  }

  bool is_shared(Allocation memory) {
    const std::scoped_lock lock(mutex_);
    return shared_.contains(memory.base);
  }

  void forget(Allocation memory) {
    const std::scoped_lock lock(mutex_);
    shared_.erase(memory.base);
    by_start_.erase(by_start_.lower_bound(memory.base), by_start_.lower_bound(memory.base + memory.size));
  }

 private:
  std::mutex mutex_;
  std::map<uint64_t, Origin> by_start_;
  std::set<uint64_t> shared_;
};

/// Null if there is none. The host may change its environment later, so we keep a copy.
const char* recording_file() {
  static const char* const file = [] {
    const char* value = std::getenv(kRecordingVariable);
    return value != nullptr ? strdup(value) : nullptr;
  }();
  return file;
}

bool write_all(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(file, bytes.data(), bytes.size()));
    if (written < 0) return false;
    bytes.remove_prefix(written);
  }
  return true;
}

/// The lock keeps the entries of threads and processes apart. Data that is lost must not pass for a match, so
/// a failure counts as a fault.
void append(const std::ostringstream& line, std::string_view data = {}) {
  const frontend::Descriptor file(open(recording_file(), O_WRONLY | O_APPEND | O_CLOEXEC));
  const bool is_locked = file && TEMP_FAILURE_RETRY(flock(file.get(), LOCK_EX)) == 0;
  if (!is_locked || !write_all(file.get(), line.str() + '\n') || !write_all(file.get(), data))
    report_fault(fmt::format("lockstep: error: cannot record for the sweep: {}", std::strerror(errno)), {});
}

/// Numbers are written alike whatever locale the host has chosen.
std::ostringstream start_entry(std::string_view kind, const std::string& name) {
  std::ostringstream line;
  line.imbue(std::locale::classic());
  line << kind << ' ' << std::quoted(name) << ' ';
  return line;
}

void append_read(const Origin& origin, uint64_t offset, std::string_view bytes) {
  append(start_entry(kRead, origin.name) << std::quoted(origin.element) << ' ' << origin.components << ' '
                                         << offset << ' ' << bytes.size(),
         bytes);
}

void append_read(Allocation source, std::string_view bytes) {
  const Origin origin = Origins::instance().find(source).value_or(Origin{source});
  append_read(origin, source.base - std::min(source.base, origin.memory.base), bytes);
}

void pass_origin_on(Allocation target, Allocation source) {
  if (std::optional<Origin> origin = Origins::instance().find(source)) {
    origin->memory = target;
    Origins::instance().set(*std::move(origin));
  }
}

/// As which type an image's texels are compared. Those that hold no floats are compared as bytes.
std::string texel_element(const ImageFacts& facts) {
  const auto encoding = static_cast<uint8_t>(facts[ImageFormatBytes] >> 8 * FormatEncoding);
  return encoding == TexelFloat ? "float" : encoding == TexelHalf ? "half" : "uchar";
}

const std::string& element_of(const frontend::KernelParameter& parameter) {
  return parameter.element.empty() ? parameter.layout : parameter.element;
}

Allocation memory_at(const void* data, size_t size) { return {reinterpret_cast<uintptr_t>(data), size}; }

}  // namespace

bool is_recording() { return recording_file() != nullptr; }

void record_launch(const frontend::Kernel& kernel, const Launch& launch) {
  if (!is_recording()) return;
  append(start_entry(kLaunch, frontend::brief_name(kernel.name))
         << kernel.required_subgroup_size.value_or(0));
  for (size_t index = 0; index < launch.arguments.size(); ++index) {
    const frontend::KernelParameter& parameter = kernel.parameters[index];
    const auto* pointer = std::get_if<PointerArgument>(&launch.arguments[index]);
    if (pointer == nullptr || pointer->bounds.size == 0 || pointer->bounds == kSystemMemory ||
        parameter.is_const || parameter.space != isa::Space::Global)
      continue;
    Origins::instance().set({{pointer->bounds.base + pointer->offset, pointer->bounds.size - pointer->offset},
                             frontend::brief_name(kernel.name) + '.' +
                                 (parameter.name.empty() ? std::to_string(index) : parameter.name),
                             pointer->image ? texel_element(*pointer->image) : element_of(parameter),
                             parameter.components == 3 ? 4 : parameter.components});
  }
}

void record_read(const void* data, size_t size) {
  if (is_recording()) append_read(memory_at(data, size), {static_cast<const char*>(data), size});
}

void record_values(const std::string& name, const std::string& element, uint64_t components,
                   std::string_view bytes) {
  if (is_recording()) append_read({{}, name, element, components}, 0, bytes);
}

void record_transfer(Direction direction, const void* target, const void* source, size_t size) {
  if (!is_recording()) return;
  if (direction == Direction::ToHost) record_read(source, size);
  if (direction == Direction::OnDevice) pass_origin_on(memory_at(target, size), memory_at(source, size));
}

void record_transfer(Direction direction, const PlacedBox& target, const PlacedBox& source) {
  if (!is_recording()) return;
  const Allocation from = memory_at(source.start, source.box.extent());
  if (direction == Direction::OnDevice) pass_origin_on(memory_at(target.start, target.box.extent()), from);
  if (direction != Direction::ToHost) return;
  std::string bytes;
  for (size_t row = 0; row < source.box.row_count(); ++row)
    bytes.append(reinterpret_cast<const char*>(source.row(row)), source.box.row_size());
  append_read(from, bytes);
}

void record_sharing(Allocation memory) {
  if (is_recording()) Origins::instance().share(memory);
}

void record_release(Allocation memory) {
  if (!is_recording()) return;
  Origins& origins = Origins::instance();
  if (origins.is_shared(memory) && origins.find(memory))
    record_read(reinterpret_cast<const void*>(memory.base), memory.size);
  origins.forget(memory);
}

std::string Recording::load(const Readback& readback) const {
  std::string bytes(readback.size, '\0');
  std::ifstream(file, std::ios::binary).seekg(readback.position).read(bytes.data(), bytes.size());
  return bytes;
}

Recording read_recording(const std::filesystem::path& file) {
  Recording recording{file};
  const uint64_t file_size = std::filesystem::file_size(file);
  std::ifstream entries(file, std::ios::binary);
  for (std::string kind, name; entries >> kind >> std::quoted(name);) {
    if (unsigned required = 0; kind == kLaunch && entries >> required) {
      ++recording.launches;
      if (required != 0) recording.required_subgroup_sizes[name] = required;
      continue;
    }
    Readback readback{name};
    entries >> std::quoted(readback.element) >> readback.components >> readback.offset >> readback.size;
    if (kind != kRead || entries.get() != '\n') break;
    readback.position = entries.tellg();
    if (readback.size > file_size - readback.position) break;
    entries.seekg(readback.size, std::ios::cur);
    recording.readbacks.push_back(std::move(readback));
  }
  return recording;
}

}  // namespace lockstep::device

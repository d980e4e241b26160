#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace lockstep {
struct Config;
}

namespace lockstep::device {

/// Values by key, in a folder that any number of processes may use at once. It never fails: whatever goes
/// wrong, a value is merely not found.
///
/// An entry is one file, which appears whole by a rename. It holds a checksum and all of its key, so neither
/// damage nor a clash of names can give a wrong value. Entries hold code that will be run, so only those that
/// belong to the user are read. The least recently used go when the folder is full.
class DiskCache {
 public:
  /// Keeps nothing.
  DiskCache() = default;
  /// Touches no file.
  explicit DiskCache(const Config& config);

  explicit operator bool() const { return capacity_ != 0; }

  std::optional<std::string> find(std::string_view key) const;
  void store(std::string_view key, std::string_view value) const;

 private:
  std::string path_of(std::string_view key) const;
  void account_for(uint64_t bytes) const;
  /// Returns the blocks that remain.
  uint64_t evict() const;

  std::string folder_;
  uint64_t capacity_ = 0;  ///< In bytes.
};

}  // namespace lockstep::device

#include "emulator/device/cache/disk_cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "frontend/process/socket.hpp"
#include "lockstep/config.hpp"

namespace lockstep::device {
namespace {

namespace fs = std::filesystem;
using frontend::Descriptor;

/// The folder may hold other things of the user's, and only files named like this are ever removed.
constexpr std::string_view kExtension = ".lockstep-cache";
/// Has a byte for each block that has been written, so that its size tells when to look through the folder.
constexpr const char* kLedger = "/lockstep-cache.ledger";
constexpr uint64_t kBlock = 4096;
/// The share of the capacity that an eviction frees, and the most that one entry may take.
constexpr uint64_t kShare = 4;
constexpr int kSafely = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;

uint64_t blocks_in(uint64_t bytes) { return (bytes + kBlock - 1) / kBlock; }

/// What an entry has between its key and its value.
std::string seal(std::string_view key, std::string_view value) {
  const uint32_t checksum = crc32_z(0, reinterpret_cast<const Bytef*>(value.data()), value.size());
  return fmt::format("{:016x}{:08x}", key.size(), checksum);
}

/// Under sudo, HOME may still be another user's, who could not remove what we left there.
bool is_own_folder(const char* path) {
  struct stat status{};
  return stat(path, &status) == 0 && status.st_uid == geteuid();
}

std::string default_folder() {
  const char* caches = secure_getenv("XDG_CACHE_HOME");
  if (caches != nullptr && caches[0] == '/') return fs::path(caches) / "lockstep";
  const char* home = secure_getenv("HOME");
  return home != nullptr && home[0] == '/' && is_own_folder(home) ? fs::path(home) / ".cache/lockstep" : "";
}

void make_private_folders(const fs::path& folder) {
  if (mkdir(folder.c_str(), S_IRWXU) == 0 || errno != ENOENT || !folder.has_relative_path()) return;
  make_private_folders(folder.parent_path());
  mkdir(folder.c_str(), S_IRWXU);
}

/// Nothing unless it is a plain file that only the user can have written.
std::optional<uint64_t> size_if_private(const Descriptor& file) {
  struct stat status{};
  const bool is_private = fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode) &&
                          status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
  return is_private ? std::optional<uint64_t>(status.st_size) : std::nullopt;
}

/// Writing past this limit would kill the host with a signal.
bool allows_files_of(uint64_t bytes) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= bytes;
}

bool write_whole(const Descriptor& file, std::string_view bytes) {
  return write(file.get(), bytes.data(), bytes.size()) == std::ssize(bytes);
}

}  // namespace

DiskCache::DiskCache(const Config& config) {
  std::error_code ignored;
  // The host may change its directory later.
  folder_ = config.cache_dir.empty() ? default_folder() : fs::absolute(config.cache_dir, ignored).string();
  if (!folder_.empty()) capacity_ = uint64_t{config.cache_size} << 20;
}

std::string DiskCache::path_of(std::string_view key) const {
  return fmt::format("{}/{:016x}{}", folder_, std::hash<std::string_view>()(key), kExtension);
}

std::optional<std::string> DiskCache::find(std::string_view key) const {
  if (!*this) return std::nullopt;
  const Descriptor file(open(path_of(key).c_str(), O_RDONLY | kSafely));
  const uint64_t size = size_if_private(file).value_or(0);
  const size_t value_start = key.size() + seal({}, {}).size();
  if (size < value_start || size > capacity_) return std::nullopt;
  std::string entry(size, '\0');
  if (read(file.get(), entry.data(), size) != std::ssize(entry) || !entry.starts_with(key))
    return std::nullopt;
  std::string value = entry.substr(value_start);
  if (!std::string_view(entry).substr(key.size()).starts_with(seal(key, value))) return std::nullopt;
  futimens(file.get(), nullptr);
  return value;
}

void DiskCache::store(std::string_view key, std::string_view value) const {
  const std::string entry = std::string(key).append(seal(key, value)).append(value);
  if (entry.size() > capacity_ / kShare || !allows_files_of(capacity_)) return;
  make_private_folders(folder_);
  // If the process dies before the rename, this is evicted like any entry.
  std::string draft = fmt::format("{}/XXXXXX{}", folder_, kExtension);
  const Descriptor file(mkostemps(draft.data(), kExtension.size(), O_CLOEXEC));
  if (!file) return;
  if (write_whole(file, entry) && rename(draft.c_str(), path_of(key).c_str()) == 0) {
    account_for(entry.size());
  } else {
    unlink(draft.c_str());
  }
}

void DiskCache::account_for(uint64_t bytes) const {
  const Descriptor ledger(
      open((folder_ + kLedger).c_str(), O_WRONLY | O_CREAT | O_APPEND | kSafely, S_IRUSR | S_IWUSR));
  const std::optional<uint64_t> used = size_if_private(ledger);
  const uint64_t added = blocks_in(bytes);
  // An empty ledger may be one that was lost.
  if (used > 0U && *used + added <= blocks_in(capacity_) && write_whole(ledger, std::string(added, '\0')))
    return;
  const uint64_t remaining = evict();
  if (used) std::ignore = ftruncate(ledger.get(), remaining);
}

uint64_t DiskCache::evict() const {
  std::vector<std::tuple<fs::file_time_type, uint64_t, fs::path>> entries;
  uint64_t total = 0;
  std::error_code error;
  for (fs::directory_iterator file(folder_, error); file != end(file); file.increment(error)) {
    if (file->path().extension() != kExtension) continue;
    const uint64_t blocks = blocks_in(file->file_size(error));
    if (error) continue;  // Another process has removed it.
    entries.emplace_back(file->last_write_time(error), blocks, file->path());
    total += blocks;
  }
  std::ranges::sort(entries);
  for (const auto& [last_use, blocks, path] : entries) {
    if (total <= blocks_in(capacity_ - capacity_ / kShare)) break;
    fs::remove(path, error);
    total -= blocks;
  }
  return total;
}

}  // namespace lockstep::device

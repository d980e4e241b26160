#include "emulator/cli/files.hpp"

#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <memory>

#include "emulator/cli/error.hpp"

namespace lockstep::cli {
namespace {

namespace fs = std::filesystem;

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

[[noreturn]] void fail(std::string_view action, const fs::path& path, int error = errno) {
  reject("cannot {} '{}': {}", action, path.string(), std::strerror(error));
}

fs::file_status status_of(const fs::path& path) {
  std::error_code ignored;
  return fs::status(path, ignored);
}

/// Standard output or error, if that is where the path leads. Replacing a file that the shell has opened for
/// us would lose what it holds.
std::FILE* own_stream(const fs::path& path) {
  std::error_code ignored;
  if (fs::equivalent(path, "/dev/stdout", ignored)) return stdout;
  return fs::equivalent(path, "/dev/stderr", ignored) ? stderr : nullptr;
}

bool is_stream(const fs::path& path) { return fs::is_other(status_of(path)) || own_stream(path) != nullptr; }

/// Writing through a link changes the file, not the link, even if the file has yet to be made.
fs::path final_target(const fs::path& path, int links_left = MAXSYMLINKS) {
  if (links_left == 0) fail("write", path, ELOOP);
  std::error_code error;
  const fs::path target = fs::weakly_canonical(fs::absolute(path, error), error);
  if (error) fail("write", path, error.value());
  const fs::path link = fs::read_symlink(target, error);
  return error ? target : final_target(target.parent_path() / link, links_left - 1);
}

mode_t permissions_for(const fs::path& path) {
  if (const fs::file_status old = status_of(path); fs::exists(old))
    return static_cast<mode_t>(old.permissions());
  const mode_t mask = umask(0);
  umask(mask);
  return DEFFILEMODE & ~mask;
}

bool put(std::FILE* file, std::string_view contents) {
  return file != nullptr && std::fwrite(contents.data(), 1, contents.size(), file) == contents.size() &&
         std::fflush(file) == 0;
}

void write_stream(const fs::path& path, std::string_view contents) {
  std::fflush(stdout);
  std::FILE* own = own_stream(path);
  const File opened(own == nullptr ? std::fopen(path.c_str(), "wbe") : nullptr, std::fclose);
  if (!put(own == nullptr ? opened.get() : own, contents)) fail("write", path);
}

}  // namespace

void check_writable(const fs::path& path) {
  const fs::file_status status = status_of(path);
  if (fs::is_directory(status)) fail("write", path, EISDIR);
  if (fs::exists(status) && access(path.c_str(), W_OK) != 0) fail("write", path);
  if (is_stream(path)) return;
  const fs::path folder = final_target(path).parent_path();
  if (access(folder.c_str(), W_OK) == 0) return;
  const int error = errno;
  reject("cannot write '{}' in the folder '{}': {}", path.string(), folder.string(), std::strerror(error));
}

PendingFile::PendingFile(fs::path path, std::string_view contents) : path_(std::move(path)) {
  check_writable(path_);
  if (is_stream(path_)) {
    write_stream(path_, contents);
    return;
  }
  std::string name = final_target(path_).replace_filename(".lockstep-XXXXXX");
  const int descriptor = mkstemp(name.data());
  if (descriptor < 0) fail("write", path_);
  draft_.name = name;
  const File file(fdopen(descriptor, "wb"), std::fclose);
  if (!put(file.get(), contents) || fchmod(descriptor, permissions_for(path_)) != 0 || fsync(descriptor) != 0)
    fail("write", path_);
}

void PendingFile::commit() {
  if (draft_.name.empty()) return;
  if (std::rename(draft_.name.c_str(), final_target(path_).c_str()) != 0) fail("write", path_);
  draft_.name.clear();
}

PendingFile::Draft::~Draft() {
  if (!name.empty()) unlink(name.c_str());
}

}  // namespace lockstep::cli

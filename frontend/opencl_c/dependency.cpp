#include "frontend/opencl_c/dependency.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <fstream>

namespace lockstep::frontend {
namespace {

constexpr off_t kLargestText = 16 << 20;

}  // namespace

Dependency Dependency::on_text(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {path, Kind::Missing};
  if (S_ISDIR(status.st_mode)) return {path, Kind::Folder};
  if (!S_ISREG(status.st_mode) || status.st_size > kLargestText) return unknowable();
  std::string text(status.st_size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.read(text.data(), status.st_size) || file.peek() != EOF) return unknowable();
  return {path, Kind::Text, std::move(text)};
}

Dependency Dependency::on_program(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {path, Kind::Missing};
  return {path, Kind::Program,
          fmt::format("{} {}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec)};
}

bool Dependency::holds() const {
  return kind != Kind::Unknowable && *this == (kind == Kind::Program ? on_program(path) : on_text(path));
}

}  // namespace lockstep::frontend

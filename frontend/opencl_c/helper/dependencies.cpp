#include "frontend/opencl_c/helper/dependencies.hpp"

#include <clang/Basic/IdentifierTable.h>
#include <clang/Lex/Token.h>
#include <link.h>
#include <llvm/ADT/StringSet.h>

namespace lockstep::frontend {
namespace {

class WatchedDisk : public llvm::vfs::ProxyFileSystem {
 public:
  explicit WatchedDisk(Dependencies& dependencies)
      : ProxyFileSystem(llvm::vfs::getRealFileSystem()), dependencies_(dependencies) {}

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override {
    note(path.str());
    return ProxyFileSystem::status(path);
  }

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
    note(path.str());
    return ProxyFileSystem::openFileForRead(path);
  }

 private:
  void note(const std::string& path) {
    if (seen_.insert(path).second) dependencies_.push_back(Dependency::on_text(path));
  }

  Dependencies& dependencies_;
  llvm::StringSet<> seen_;
};

class WatchedClock : public clang::PPCallbacks {
 public:
  explicit WatchedClock(Dependencies& dependencies) : dependencies_(dependencies) {}

  void MacroExpands(const clang::Token& token, const clang::MacroDefinition&, clang::SourceRange,
                    const clang::MacroArgs*) override {
    const llvm::StringRef name = token.getIdentifierInfo()->getName();
    if (name == "__DATE__" || name == "__TIME__" || name == "__TIMESTAMP__")
      dependencies_.push_back(Dependency::unknowable());
  }

 private:
  Dependencies& dependencies_;
};

/// As they were at the first job, since this process may outlive an upgrade.
Dependencies find_own_libraries() {
  Dependencies libraries;
  for (const link_map* library = _r_debug.r_map; library != nullptr; library = library->l_next) {
    const llvm::StringRef path = library->l_name;
    if (path.contains("clang") || path.contains("LLVM"))
      libraries.push_back(Dependency::on_program(path.str()));
  }
  return libraries;
}

}  // namespace

void note_own_libraries(Dependencies& dependencies) {
  static const Dependencies libraries = find_own_libraries();
  llvm::append_range(dependencies, libraries);
}

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> watch_disk(Dependencies& dependencies) {
  return llvm::makeIntrusiveRefCnt<WatchedDisk>(dependencies);
}

std::unique_ptr<clang::PPCallbacks> watch_clock(Dependencies& dependencies) {
  return std::make_unique<WatchedClock>(dependencies);
}

}  // namespace lockstep::frontend

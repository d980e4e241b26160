#include "emulator/debug/code/site.hpp"

#include <algorithm>

namespace lockstep::debug {

bool is_users(const SourceScope& scope) {
  constexpr std::array kLibraryFolders = {"/include/sycl/", "/include/CL/",  "/include/oneapi/",
                                          "/include/std/",  "/include/c++/", "/usr/include/",
                                          "/lib/clang/"};
  const SourceScope& function = scope.function();
  return !function.is_artificial && std::ranges::none_of(kLibraryFolders, [&](const char* folder) {
    return function.file.find(folder) != std::string::npos;
  });
}

std::vector<const SourcePosition*> users_frames(const SourcePosition* position) {
  std::vector<const SourcePosition*> frames;
  for (; position != nullptr; position = position->inlined_at) {
    if (position->line != 0 && is_users(*position->scope)) frames.push_back(position);
  }
  return frames;
}

}  // namespace lockstep::debug

#include "emulator/debug/code/site.hpp"

#include "frontend/names.hpp"

namespace lockstep::debug {

bool is_users(const SourceScope& scope) {
  const SourceScope& function = scope.function();
  return !function.is_artificial && !frontend::is_library_header(function.file);
}

std::vector<const SourcePosition*> users_frames(const SourcePosition* position) {
  std::vector<const SourcePosition*> frames;
  for (; position != nullptr; position = position->inlined_at) {
    if (position->line != 0 && is_users(*position->scope)) frames.push_back(position);
  }
  return frames;
}

}  // namespace lockstep::debug

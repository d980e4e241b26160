#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace lockstep::frontend::glsl {

/// glslang garbles any string in a module that is not ASCII, and takes a quote in a header's path for the
/// path's end. So it knows each file only by a stand-in.
class FileNames {
 public:
  std::string stand_in_for(const std::string& path);

  /// With the path for each stand-in.
  std::string restore(std::string text) const;
  /// The same for a module's strings. Leaves out the text of the headers, which may be garbled.
  std::vector<uint32_t> restore(std::span<const uint32_t> module) const;

 private:
  std::vector<std::string> paths_;
  std::map<std::string, size_t> numbers_;
};

}  // namespace lockstep::frontend::glsl

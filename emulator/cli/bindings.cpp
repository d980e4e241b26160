#include "emulator/cli/bindings.hpp"

#include <algorithm>
#include <cctype>

namespace lockstep::cli {

Assignment::Assignment(std::string_view text) : value(text) {
  const size_t equals = text.find('=');
  const auto in_name = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_.[]$@").find(static_cast<char>(c)) != std::string_view::npos || c >= 0x80;
  };
  if (equals == std::string_view::npos || !std::ranges::all_of(text.substr(0, equals), in_name)) return;
  name = text.substr(0, equals);
  value = text.substr(equals + 1);
}

std::unique_ptr<Bindings> bind_arguments(const LoadedSource& source, const device::Description& device,
                                         const LaunchOptions& launch) {
  const device::Kernel kernel = choose_kernel(source.program, launch.source);
  return kernel.signature().shader ? bind_shader(source.binary, kernel, device, launch)
                                   : bind_kernel(kernel, device, launch.arguments);
}

}  // namespace lockstep::cli

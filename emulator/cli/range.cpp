#include "emulator/cli/range.hpp"

#include <algorithm>

#include "emulator/cli/data/element_type.hpp"
#include "emulator/cli/error.hpp"
#include "emulator/cli/text.hpp"
#include "emulator/device/shader/arguments.hpp"

namespace lockstep::cli {
namespace {

std::vector<uint64_t> parse_offsets(std::string_view text) {
  std::vector<uint64_t> offsets;
  for (const std::string_view part : split(text, ","))
    offsets.push_back(ElementType::named("ulong")->parse(part));
  return offsets;
}

device::Size3 with_dimensions(const std::vector<uint64_t>& given, unsigned dimensions, uint64_t filler) {
  device::Size3 sizes{filler, filler, filler};
  if (given.size() > sizes.size()) reject("a range has at most 3 dimensions, not {}", given.size());
  if (given.size() != dimensions)
    reject("it has {}, but --global has {}", counted(given.size(), "dimension"), dimensions);
  std::ranges::copy(given, sizes.begin());
  return sizes;
}

}  // namespace

device::Range parse_range(const LaunchOptions& options, const frontend::Kernel& kernel) {
  const std::string& local = options.local;
  const std::string& offset = options.offset;
  const bool counts_groups = !options.groups.empty();
  if (!counts_groups && options.global.empty()) {
    reject("missing --global, the number of work-items: 512, say, or 64x64{}",
           kernel.shader ? "; or --groups, the number of work-groups" : "");
  }
  if (kernel.shader && !offset.empty()) reject("--offset: a shader's ids start at 0");
  device::Range range;
  concerning(counts_groups ? "--groups" : "--global", [&] {
    const std::vector<uint64_t> sizes = parse_sizes(counts_groups ? options.groups : options.global);
    range.dimensions = sizes.size();
    range.global = with_dimensions(sizes, range.dimensions, 1);
  });
  if (!local.empty())
    range.local =
        concerning("--local", [&] { return with_dimensions(parse_sizes(local), range.dimensions, 1); });
  if (!offset.empty())
    range.offset =
        concerning("--offset", [&] { return with_dimensions(parse_offsets(offset), range.dimensions, 0); });
  return counts_groups ? device::range_of_groups(kernel, range) : range;
}

device::Size3 parse_local(std::string_view local) {
  return concerning("--local", [&] {
    const std::vector<uint64_t> sizes = parse_sizes(local);
    return with_dimensions(sizes, sizes.size(), 1);
  });
}

}  // namespace lockstep::cli

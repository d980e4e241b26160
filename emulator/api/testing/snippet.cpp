#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <tuple>

#include "emulator/api/testing/snippet_source.hpp"
#include "lockstep/testing/subgroup.hpp"

namespace lockstep::testing {
namespace {

using detail::Argument;

constexpr size_t kMostPrograms = 32;

/// A generator runs the same snippet at each size, and one build serves them all.
Program build(const Device& device, const std::string& source, const std::string& options, bool is_glsl) {
  static std::mutex mutex;
  static std::map<std::tuple<std::string, std::string, std::string>, Program> programs;
  const std::lock_guard lock(mutex);
  auto key = std::tuple(source, options, device.config().profile);
  if (const auto found = programs.find(key); found != programs.end()) return found->second.on(device);
  if (programs.size() == kMostPrograms) programs.clear();
  return programs
      .emplace(std::move(key), (is_glsl ? Program::from_glsl : Program::from_source)(device, source, options))
      .first->second;
}

Argument view_of(const detail::Column& column, Argument::Kind kind) {
  return {kind, column.type, column.bytes.data(), column.size()};
}

}  // namespace

detail::Setup Subgroup::make_setup() const {
  const unsigned count = lane_count();
  detail::Setup setup{"the result at " + name(), std::vector<bool>(count)};
  if (!profile().empty()) setup.description = "the result on " + name();
  if (count != size()) setup.description += fmt::format(" with {} lanes", count);
  for (unsigned lane = 0; lane < count; ++lane) setup.active[lane] = !is_active_ || is_active_(lane);
  for (const auto& [name, values] : inputs_)
    setup.inputs.push_back({name, values.for_lanes(count, "the input " + name)});
  return setup;
}

std::vector<detail::LaneResults> Subgroup::launch(const detail::Type& type,
                                                  const std::vector<std::string>& snippets) const {
  const auto setup = std::make_shared<const detail::Setup>(make_setup());
  const unsigned count = lane_count();
  const size_t stride = count * type.size;
  detail::Column out{type, std::vector<std::byte>(snippets.size() * stride)};
  const auto mask = detail::Column::from(setup->active);
  std::vector<Argument> inputs;
  for (const auto& input : setup->inputs)
    inputs.emplace_back(view_of(input.values, Argument::Kind::ConstView)).name = input.name;
  std::vector<Argument> memories;
  for (const Memory& memory : memories_) memories.emplace_back(memory.argument).name = memory.name;
  const detail::SnippetSource source{type,   snippets, preamble_, static_cast<bool>(is_active_),
                                     inputs, memories};
  const Kernel kernel = build(device(), is_glsl_ ? as_glsl(source) : as_opencl_c(source), options_, is_glsl_)
                            .kernel(is_glsl_ ? "main" : detail::kSnippetKernel);

  std::vector arguments = {view_of(out, Argument::Kind::View), view_of(mask, Argument::Kind::ConstView)};
  arguments.insert(arguments.end(), inputs.begin(), inputs.end());
  arguments.insert(arguments.end(), memories.begin(), memories.end());
  // A shader's unused buffers take no place in the order, so its arguments go by binding.
  std::deque<std::string> slots;
  if (is_glsl_)
    std::erase_if(arguments, [](const Argument& each) { return each.kind == Argument::Kind::Local; });
  for (Argument& argument : arguments)
    argument.name = slots.emplace_back(is_glsl_ ? fmt::format("0.{}", slots.size()) : "");
  const LaunchResult result =
      detail::launch(extent(count).tile(count), kernel, arguments, detail::Faults::Return);

  std::vector<detail::LaneResults> all;
  for (auto first = out.bytes.begin(); first != out.bytes.end(); first += stride)
    all.push_back({result, setup, {type, {first, first + stride}}});
  return all;
}

}  // namespace lockstep::testing

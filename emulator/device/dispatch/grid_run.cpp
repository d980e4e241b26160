#include "emulator/device/dispatch/grid_run.hpp"

namespace lockstep::device {
namespace {

constexpr size_t kMostPrinted = size_t{256} << 20;

}  // namespace

void Findings::report(isa::Location location, isa::Op op, const Size3& work_item, Diagnostic diagnostic) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = faults_.try_emplace({location, op});
  if (is_new || z_first(work_item) < entry->second.first)
    entry->second = {z_first(work_item), std::move(diagnostic)};
}

bool Findings::print(const Size3& group, const std::string& text) {
  const std::lock_guard lock(mutex_);
  if (printed_bytes_ + text.size() > kMostPrinted) return false;
  printed_bytes_ += text.size();
  printed_[z_first(group)] += text;
  return true;
}

LaunchResult Findings::take() {
  LaunchResult result;
  for (auto& [place, fault] : faults_) result.diagnostics.push_back(std::move(fault.second));
  for (const auto& [group, text] : printed_) result.printed += text;
  return result;
}

}  // namespace lockstep::device

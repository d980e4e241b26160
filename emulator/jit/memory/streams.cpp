#include "emulator/jit/memory/streams.hpp"

#include <unistd.h>

#include <algorithm>

#include "isa/passes/edit.hpp"

namespace lockstep::jit {
namespace {

// About two cores' second-level caches.
constexpr uint64_t kSmallestStream = uint64_t{3} << 20;

/// A server's last-level cache is shared among many cores, of which each can count on only a part.
uint64_t cache_size() {
  return std::clamp<int64_t>(sysconf(_SC_LEVEL3_CACHE_SIZE), int64_t{8} << 20, int64_t{32} << 20);
}

}  // namespace

Streams::Streams(const engine::Program& program) {
  if (!program.has_tight_bounds) return;
  std::map<uint32_t, uint64_t> sizes;
  std::set<uint32_t> read;
  bool synchronizes = false;
  for (const isa::Function& function : program.module->functions) {
    isa::for_each_instruction(function, [&](isa::Value, const isa::Instruction& instruction) {
      synchronizes |= instruction.op == isa::Op::Fence;
      if (!has_trait(instruction.op, isa::Memory)) return;
      const auto access = instruction.as<isa::Access>();
      if (access.space == isa::Space::Local || access.space == isa::Space::Private) return;
      synchronizes |= access.is_volatile;
      if (instruction.op != isa::Op::Write) read.insert(access.allocation);
      const uint64_t size = function.constant_bits(instruction.operands[1]).value_or(0);
      if (access.allocation != 0 && size >= kSmallestStream) sizes[access.allocation] = size;
    });
  }
  uint64_t total = 0;
  for (const auto& [allocation, size] : sizes) total += size;
  for (const auto& [allocation, size] : sizes) {
    if (read.contains(allocation)) {
      prefetched_.insert(allocation);
    } else if (total > cache_size() + cache_size() / 4 && !synchronizes && !read.contains(0)) {
      bypassed_.insert(allocation);
    }
  }
}

}  // namespace lockstep::jit

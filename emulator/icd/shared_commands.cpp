#include "emulator/icd/shared_commands.hpp"

#include "emulator/device/recording.hpp"
#include "emulator/device/transfer.hpp"

namespace lockstep::icd {
namespace {

/// Host USM is where programs stage what they read back, and they may never free it.
device::Direction direction_of(const SharedBlock& target, const SharedBlock& source) {
  using enum device::Direction;
  if (!source.buffer) return FromHost;
  return !target.buffer || target.type == CL_MEM_TYPE_HOST_INTEL ? ToHost : OnDevice;
}

}  // namespace

SharedBlock block_of(const Command& command, const void* address, size_t size) {
  require_pointer(address, "a pointer to memory");
  SharedBlock block = command.context()->shared_memory.find(address);
  if (block.buffer) block.buffer->at(static_cast<const std::byte*>(address) - block.buffer->data(), size);
  return block;
}

void submit_shared_copy(const Command& command, bool blocking, void* target, const void* source,
                        size_t size) {
  const SharedBlock to = block_of(command, target, size);
  const SharedBlock from = block_of(command, source, size);
  require(!device::overlap(target, source, size), CL_MEM_COPY_OVERLAP, "the source and the target overlap");
  command.submit_transfer(blocking, copy(target, source, size, direction_of(to, from)), to.buffer,
                          from.buffer);
}

void submit_shared_fill(const Command& command, void* target, size_t size, const void* pattern,
                        size_t pattern_size) {
  submit_fill(command, target, reinterpret_cast<uintptr_t>(target), size, pattern, pattern_size,
              block_of(command, target, size).buffer);
}

}  // namespace lockstep::icd

#pragma once

#include <cstdint>
#include <memory>
#include <vector>

// What the host does to global memory, as far as checks need to know. All of this is thread-safe, and costs
// next to nothing in a process that tracks no memory.

namespace lockstep::check {

class Contents;

/// Follows which bytes of a block have been given values, until it is released. It is for memory
/// that the host can write only in ways which are noted here; any other counts as defined when a launch
/// begins.
void track_contents(const void* block, size_t size, bool is_defined);
/// For any block, tracked or not. Also ends its mappings.
void note_released(const void* block, size_t size);

void note_written(const void* target, size_t size);
void note_copied(const void* target, const void* source, size_t size);

struct Tracked {
  uint64_t base = 0;
  std::shared_ptr<Contents> contents;  ///< Null if the memory is not tracked.
};

/// The tracked block that holds an address.
Tracked find_tracked(uint64_t address);

struct Mapping {
  uint64_t address;
  uint64_t size;
  bool is_for_writing;
};

void note_mapped(const Mapping& mapping);
/// Ends the latest mapping that starts there, if any.
void note_unmapped(const void* address);
std::vector<Mapping> current_mappings();

}  // namespace lockstep::check

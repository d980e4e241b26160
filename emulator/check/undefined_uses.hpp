#pragma once

#include <unordered_map>

#include "emulator/check/context.hpp"

namespace lockstep::check {

/// Traces undefined values to their origins, and reports their effects.
class UndefinedUses {
 public:
  /// Why a read gave an undefined value.
  struct Source {
    uint32_t origin = 0;  ///< Of what had been stored there; 0 if nothing had.
    Block bounds;
    uint64_t offset = 0;
  };

  explicit UndefinedUses(Context& context) : context_(context) {}

  void note_read(uint32_t site, unsigned lane, const Source& source);
  /// The origin to keep with a value that is stored.
  uint32_t first_origin(uint32_t origin, unsigned lane) const;
  bool is_from_shuffle(uint32_t origin, unsigned lane) const;

  void report(const Site& use, Site::Effect effect, uint32_t origin, unsigned lane);

 private:
  struct Reads {
    std::vector<Source> by_item;
    Source latest;  ///< For a value that another lane read.
  };

  const Source* source_of(uint32_t origin, unsigned lane) const;
  void add_origin(Finding& finding, uint32_t origin, unsigned lane) const;

  Context& context_;
  std::unordered_map<uint32_t, Reads> reads_;  // By site.
};

}  // namespace lockstep::check

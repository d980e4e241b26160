#pragma once

#include <optional>
#include <string>
#include <vector>

#include "isa/module.hpp"

namespace lockstep::isa {
struct Shapes;
}

namespace lockstep::jit {

struct AccessGroup;

/// A place where the generated code takes a slow way, and why.
struct Remark {
  enum Kind { Gather, Scatter, PerLane, BoundsCheck };

  Kind kind;
  const isa::Instruction* instruction;
  /// For an access, the input that is the base of its allocation, if that is plain to see.
  std::optional<uint32_t> base_input;
  std::string reason;
};

/// Listens to the emitters, which say what they choose as they choose it, and works out the reasons.
class Remarks {
 public:
  /// What follows is about this instruction.
  void begin(const isa::Function& function, const isa::Shapes& shapes, isa::Value value);
  /// What follows is about this group, which is done at that instruction.
  void begin_access(const AccessGroup& group, bool is_checked);
  /// What follows runs only if a test of the addresses fails.
  void begin_fallback() { is_fallback_ = true; }
  void add(Remark::Kind kind);

  std::vector<Remark> take() { return std::move(remarks_); }

 private:
  std::string why_checked() const;
  std::string why_scattered() const;
  std::string why_per_lane() const;
  bool is_address_loaded(bool must_vary) const;

  const isa::Function* function_ = nullptr;
  const isa::Shapes* shapes_ = nullptr;
  isa::Value value_ = isa::kNone;
  const AccessGroup* group_ = nullptr;
  bool is_fallback_ = false;
  std::vector<Remark> remarks_;
};

}  // namespace lockstep::jit

#pragma once

#include <functional>
#include <vector>

#include "isa/builder.hpp"

namespace lockstep::isa {

/// Builds a function from the top down, as nested statements. Its blocks end up in the order in which they
/// are entered, so the result is an ordered function.
class StatementBuilder : public Builder {
 public:
  using Body = std::function<void()>;

  /// `function` has no blocks yet.
  explicit StatementBuilder(Function& function) : Builder(function, function.add_block()), order_{block} {}

  /// Goes on in another block. The present one must have its terminator.
  void enter(BlockId next);
  void when(Value condition, const Body& body);
  void when(Value condition, const Body& body, const Body& otherwise);
  void return_when(Value condition);
  /// A while loop.
  void repeat(const std::function<Value()>& condition, const Body& body);
  /// Returns, puts the blocks in order and drops those that cannot be reached.
  void finish();

 private:
  /// Enters the block that runs if the condition holds, and gives the one that runs if it does not.
  BlockId fork(Value condition);

  std::vector<BlockId> order_;
};

}  // namespace lockstep::isa

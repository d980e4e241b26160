#include "isa/passes/edit.hpp"
#include "isa/passes/passes.hpp"

namespace lockstep::isa {

void split_long_blocks(Function& function) {
  constexpr size_t kLongest = 600;
  size_t length = 0;
  Rewriter b(function);
  b.run([&](Value value, const Instruction& instruction) {
    if (has_trait(instruction.op, Terminator)) {
      length = 0;
    } else if (++length > kLongest && instruction.op != Op::Phi && instruction.op != Op::Result) {
      const BlockId rest = b.new_block();
      b.jump(rest);
      b.block = rest;
      length = 0;
    }
    return value;
  });
}

}  // namespace lockstep::isa

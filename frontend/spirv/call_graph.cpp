#include "frontend/spirv/call_graph.hpp"

#include <algorithm>

#include "frontend/spirv/limits.hpp"

namespace lockstep::frontend::spirv {
namespace {

class CallGraph {
 public:
  explicit CallGraph(const Module& module) : module_(module), extents_(module.functions.size()) {}

  void check() {
    for (size_t index = 0; index < extents_.size(); ++index) measure(index, 0);
  }

 private:
  struct Extent {
    enum { Unseen, Open, Measured } state = Unseen;
    uint64_t depth = 0;  ///< Of the longest chain of calls from the function.
    uint64_t instructions =
        0;  ///< That a shader's reflection, which follows every call, meets from there on.
  };

  size_t callee_of(const Instruction& call) const {
    const Instruction& head = module_.definition(call[0]);
    const auto found = std::ranges::lower_bound(module_.functions, &head, {}, &Function::head);
    if (found == module_.functions.end() || found->head != &head)
      invalid("%{} is used as a function but is not one", call[0]);
    return found - module_.functions.begin();
  }

  const Extent& measure(size_t index, uint64_t callers) {
    const Function& function = module_.functions[index];
    Extent& extent = extents_[index];
    if (extent.state == Extent::Open && module_.is_shader)
      invalid("function '{}' is recursive", module_.name(function.id()));
    if (extent.state != Extent::Unseen) return extent;
    kCallDepth.check(callers);
    extent.state = Extent::Open;
    for (const Block& block : function.blocks) {
      extent.instructions += block.instructions.size();
      for (const Instruction& call : block.instructions) {
        if (call.op != OpFunctionCall) continue;
        const Extent& callee = measure(callee_of(call), callers + 1);
        if (callee.state == Extent::Open) continue;
        extent.depth = std::max(extent.depth, callee.depth + 1);
        kCallDepth.check(extent.depth);
        if (module_.is_shader) kExpandedSize.check(extent.instructions += callee.instructions);
      }
    }
    extent.state = Extent::Measured;
    return extent;
  }

  const Module& module_;
  std::vector<Extent> extents_;  ///< By the function's index.
};

}  // namespace

void check_calls(const Module& module) { CallGraph(module).check(); }

}  // namespace lockstep::frontend::spirv

#include "frontend/spirv/function.hpp"

#include <algorithm>
#include <numeric>

#include "frontend/spirv/block_order.hpp"
#include "frontend/spirv/composite.hpp"
#include "frontend/spirv/copy.hpp"
#include "frontend/spirv/debug/annotator.hpp"
#include "frontend/spirv/emitter.hpp"
#include "frontend/spirv/needless_copies.hpp"
#include "isa/passes/order_blocks.hpp"
#include "isa/signature.hpp"

namespace lockstep::frontend::spirv {
namespace {

using isa::BlockId;

/// An import named with this prefix, an operation's text and a suffix of any kind is that operation.
constexpr std::string_view kOperationPrefix = "__lockstep_op_";

/// A switch with more cases than this is first split in halves.
constexpr size_t kMaxLinearCases = 4;

class FunctionTranslator {
 public:
  FunctionTranslator(Unit& unit, const Function& source, isa::Function& target, Annotator* annotator)
      : source_(source),
        annotator_(annotator),
        order_(find_block_order(unit, source)),
        needless_(find_needless_copies(unit, source)),
        e_(unit, target),
        phi_stores_(source.blocks.size()) {}

  void run() {
    e_.function.blocks.resize(1 + source_.blocks.size());
    for (const uint32_t rank : order_.rank) e_.ranks.push_back(1 + rank);
    // In this order every value is made before it is used.
    const std::vector<uint32_t> reachable = reverse_postorder(source_.blocks);
    for (const uint32_t index : reachable) declare_phis(source_.blocks[index]);
    e_.block = first_block(0);
    define_parameters();
    if (annotator_ != nullptr) annotator_->begin_function(e_, source_);
    for (const uint32_t index : reachable) {
      if (index != 0) e_.block = first_block(index);
      translate_block(index);
    }
    e_.block = 0;
    e_.location = {};
    e_.jump(first_block(0));
    isa::order_blocks(e_.function, sort_blocks());
  }

 private:
  struct Case {
    uint64_t value;
    BlockId target;
  };
  struct PhiStore {
    Id phi;
    Id value;
  };

  static BlockId first_block(uint32_t index) { return 1 + index; }

  void define_parameters() {
    Value next = 0;
    for (const Instruction& parameter : source_.parameters) {
      Values scalars(e_.result_type(parameter).scalar_count);
      for (Value& scalar : scalars) scalar = next++;
      if (!is_by_value(e_.unit, source_, parameter)) {
        e_.define(parameter, std::move(scalars));
        continue;
      }
      // The original may be a kernel's argument or a constant, whatever its pointer's type says.
      const Type& type = e_.result_type(parameter).pointee();
      Pointer memory{scalars[0], {.space = Space::Generic}, &type};
      // In the debugger, the user may change one work-item's copy.
      if (annotator_ != nullptr || !needless_.parameters.contains(parameter.result)) {
        const Pointer original = std::exchange(memory, e_.new_variable(type.size, type.alignment));
        copy_memory(e_, memory, original, e_.i64(type.size), type.alignment);
      }
      e_.define_pointer(parameter, memory);
    }
    for (const Id variable : e_.unit.variables.passed_to(source_.id()))
      e_.define(e_.unit.module.definition(variable), {next++});
  }

  /// A phi is a variable that each predecessor writes as it ends and that the phi's block reads as it starts.
  void declare_phis(const Block& block) {
    for (const Instruction& phi : block.instructions) {
      if (phi.op != OpPhi) continue;
      const Type& type = e_.result_type(phi);
      phis_.emplace(phi.result, e_.new_variable(type.size, type.alignment));
      for (size_t index = 0; index < phi.size(); index += 2) {
        phi_stores_[source_.block(phi[index + 1])].push_back({phi.result, phi[index]});
      }
    }
  }

  void locate(const Instruction& instruction) {
    e_.location = instruction.location;
    if (annotator_ != nullptr) annotator_->before(e_, instruction);
  }

  void translate_block(uint32_t index) {
    const Block& block = source_.blocks[index];
    for (const Instruction& instruction : block.instructions.subspan(1, block.instructions.size() - 2)) {
      locate(instruction);
      translate(instruction);
    }
    locate(block.terminator());
    for (const auto [phi, value] : phi_stores_[index])
      e_.write(phis_.at(phi), e_.type_of_id(phi), e_.values(value));
    translate_terminator(block);
  }

  void translate(const Instruction& instruction) {
    switch (instruction.op) {
      case OpLoopMerge:
      case OpSelectionMerge:
      case OpLoopControlINTEL: return;
      case OpPhi:
        return e_.define(instruction, e_.read(e_.result_type(instruction), phis_.at(instruction.result)));
      case OpVariable: return translate_variable(instruction);
      case OpFunctionCall: return translate_call(instruction);
      default:
        if (!needless_.copies.contains(&instruction)) translate_statement(e_, instruction);
    }
  }

  void translate_variable(const Instruction& instruction) {
    if (const auto original = needless_.variables.find(instruction.result);
        original != needless_.variables.end()) {
      const Id id = original->second;
      return e_.define_pointer(instruction,
                               e_.type_of_id(id).kind == Type::Pointer ? e_.pointer(id) : e_.table(id));
    }
    const Type& type = e_.result_type(instruction).pointee();
    const Pointer variable = e_.new_variable(type.size, variable_alignment(e_.unit, instruction));
    e_.note_variable(variable, e_.unit.module.name(instruction.result));
    if (instruction.size() > 1) store_value(e_, variable, instruction[1]);
    e_.define_pointer(instruction, variable);
  }

  void translate_call(const Instruction& call) {
    if (is_loop_marker(e_.unit, call)) return;
    const uint32_t callee = e_.unit.function_index(call[0]);
    const std::string_view name = e_.unit.object.module.functions[callee].name;
    Values arguments = concatenate(e_, call.from(1));
    if (name == "__lockstep_note_broadcast_id" && arguments.size() == 1)
      return e_.note({isa::Note::BroadcastId, isa::Scope::Subgroup}, std::move(arguments));
    if (name == "__lockstep_note_explicit_scope") {
      e_.has_explicit_scope = true;
      return;
    }
    if (name.starts_with(kOperationPrefix)) return translate_operation(call, name, std::move(arguments));
    for (const Id variable : e_.unit.variables.passed_to(call[0])) arguments.push_back(e_.scalar(variable));
    e_.define(call, e_.call(callee, std::move(arguments)));
  }

  void translate_operation(const Instruction& call, std::string_view name, Values arguments) {
    const std::string_view rest = name.substr(kOperationPrefix.size());
    const auto* row = std::ranges::find(isa::kOps, rest.substr(0, rest.find('_')), &isa::OpInfo::text);
    const isa::Instruction operation{static_cast<Op>(row - isa::kOps.begin()), e_.result_scalar(call),
                                     std::move(arguments)};
    if (row == isa::kOps.end() || !has_trait(operation.op, isa::Arithmetic) ||
        !matches_signature(e_.function, operation)) {
      throw InputError(fmt::format("'{}' names no arithmetic operation on these types", name));
    }
    e_.define(call, {e_.emit(operation.op, operation.type, operation.operands)});
  }

  void translate_terminator(const Block& block) {
    const Instruction& last = block.terminator();
    const auto successor = [&](size_t index) { return first_block(block.successors[index]); };
    Values results;
    switch (last.op) {
      case OpBranch: return e_.jump(successor(0));
      case OpBranchConditional: return e_.branch(e_.scalar(last[0]), successor(0), successor(1));
      case OpSwitch: return translate_switch(block);
      case OpReturn: break;
      case OpReturnValue: results = e_.values(last[0]); break;
      case OpUnreachable:
        e_.emit(Op::Host, isa::Type::I64, {}, encode(isa::Service::Unreachable));
        for (const isa::Type type : e_.function.results) results.push_back(e_.constant(type, 0));
        break;
      default: unsupported("SPIR-V instruction {}", last.name());
    }
    e_.emit(Op::Return, isa::Type::Void, std::move(results));
  }

  void translate_switch(const Block& block) {
    const Instruction& last = block.terminator();
    const Value selector = e_.scalar(last[0]);
    const bool is_wide = e_.unit.module.has_wide_cases(last);
    std::vector<Case> cases;
    for (size_t index = 1; index < block.successors.size(); ++index) {
      const uint64_t value = last.literal(2 + (index - 1) * (is_wide ? 3 : 2), is_wide);
      cases.push_back({value & all_ones(e_.type_of(selector)), first_block(block.successors[index])});
    }
    std::ranges::sort(cases, {}, &Case::value);
    search(selector, cases, first_block(block.successors[0]));
  }

  void search(Value selector, std::span<const Case> cases, BlockId otherwise) {
    if (cases.empty()) return e_.jump(otherwise);
    if (cases.size() <= kMaxLinearCases) {
      for (const Case& each : cases) {
        const BlockId next = &each == &cases.back() ? otherwise : e_.new_block();
        e_.branch(e_.with_constant(Op::Eq, selector, each.value), each.target, next);
        e_.block = next;
      }
      return;
    }
    const size_t half = cases.size() / 2;
    const BlockId low = e_.new_block();
    const BlockId high = e_.new_block();
    e_.branch(e_.with_constant(Op::ULt, selector, cases[half].value), low, high);
    e_.block = low;
    search(selector, cases.first(half), otherwise);
    e_.block = high;
    search(selector, cases.subspan(half), otherwise);
  }

  /// Renumbers the ISA blocks by rank, and gives the loops' extents in the new numbers.
  isa::LoopExtents sort_blocks() {
    std::vector<isa::Block>& blocks = e_.function.blocks;
    std::vector<BlockId> order(blocks.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](BlockId block) { return std::pair(e_.ranks[block], block); });
    std::vector<BlockId> number(blocks.size());
    std::vector<BlockId> last_of_rank(1 + source_.blocks.size());
    for (BlockId place = 0; place < order.size(); ++place) {
      number[order[place]] = last_of_rank[e_.ranks[order[place]]] = place;
    }
    std::vector<isa::Block> sorted;
    for (const BlockId block : order) {
      if (!blocks[block].empty()) {
        for (BlockId& target : e_.function.terminator(block).blocks) target = number[target];
      }
      sorted.push_back(std::move(blocks[block]));
    }
    blocks = std::move(sorted);
    isa::LoopExtents extents;
    for (const auto& [header, end] : order_.loop_ends)
      extents[number[first_block(header)]] = last_of_rank[1 + end];
    return extents;
  }

  const Function& source_;
  Annotator* annotator_;
  const BlockOrder order_;
  const NeedlessCopies needless_;
  Emitter e_;
  std::unordered_map<Id, Pointer> phis_;
  std::vector<std::vector<PhiStore>> phi_stores_;  ///< By the block that makes them.
};

}  // namespace

void translate_function(Unit& unit, const Function& function, Annotator* annotator) {
  // The object's functions move when one is imported, so the body is built apart.
  const uint32_t index = unit.function_index(function.id());
  isa::Function translated = unit.object.module.functions[index];
  FunctionTranslator(unit, function, translated, annotator).run();
  unit.object.module.functions[index] = std::move(translated);
}

}  // namespace lockstep::frontend::spirv

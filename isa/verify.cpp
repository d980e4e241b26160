#include "isa/verify.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <unordered_set>

#include "isa/analysis/control_flow.hpp"
#include "isa/analysis/instructions.hpp"
#include "isa/error.hpp"
#include "isa/signature.hpp"
#include "isa/text.hpp"

namespace lockstep::isa {
namespace {

bool is_known(Op op) { return static_cast<size_t>(op) < kOps.size(); }

/// Whether `op` makes one value of this type out of two.
bool can_combine(Op op, Type type) {
  if (!is_known(op)) return false;
  const Signature signature = info(op).signature;
  return is_float(type) ? signature == Signature::FloatBinary
                        : signature == Signature::IntBinary || signature == Signature::Bitwise;
}

bool is_valid_access(const Instruction& instruction) {
  // The flags are looked at as bytes first, since a bool that is neither 0 nor 1 cannot be read.
  const auto bytes = instruction.as<std::array<uint8_t, sizeof(Access)>>();
  if (bytes[offsetof(Access, is_volatile)] > 1 || bytes[offsetof(Access, proved)] > 1) return false;
  const auto access = instruction.as<Access>();
  const bool combines = instruction.op == Op::Atomic || instruction.op == Op::Modify;
  return access.space <= Space::Constant &&
         (access.combine == Op::Select || (combines && can_combine(access.combine, instruction.type)));
}

bool is_valid_collective(Collective collective, Type type) {
  return collective.kind <= Collective::ExclusiveScan && can_combine(collective.combine, type) &&
         has_trait(collective.combine, Associative) && collective.is_half <= (type == Type::F32 ? 1 : 0) &&
         (collective.cluster == 0 || std::has_single_bit(collective.cluster));
}

bool has_valid_immediate(const Module& module, const Instruction& instruction) {
  const uint64_t number = instruction.immediate;
  switch (immediate_kind(instruction.op)) {
    case ImmediateKind::Unused: return number == 0;
    case ImmediateKind::Number:
      return instruction.op == Op::Input || instruction.op == Op::Result ? number < kNone : number <= 1;
    case ImmediateKind::Function: return number < module.functions.size();
    case ImmediateKind::Global: return number < module.globals.size();
    case ImmediateKind::Access: return is_valid_access(instruction);
    case ImmediateKind::Extent: return std::has_single_bit(instruction.as<Extent>().alignment);
    case ImmediateKind::Query: {
      const auto [kind, dimension] = instruction.as<Query>();
      return kind <= Query::WaveIndex && dimension < (kind < Query::WorkDimensions ? 3 : 1);
    }
    case ImmediateKind::Collective:
      return is_valid_collective(instruction.as<Collective>(), instruction.type);
    case ImmediateKind::Note: {
      const auto note = instruction.as<Note>();
      return note.kind <= Note::Wait && note.scope <= Scope::Device &&
             (note.kind != Note::Variable || note.number < module.variables.size());
    }
    case ImmediateKind::Probe: return instruction.as<Probe>().observer < Probe::Observers;
    case ImmediateKind::Service: return instruction.as<Service>() <= Service::Join;
  }
  return false;
}

bool has_valid_file(const Module& module, Location location) {
  return location.file == 0 || location.file < module.files.size();
}

/// Each step relies on what those before it have checked.
class FunctionVerifier {
 public:
  FunctionVerifier(const Module& module, const Function& function, Form form)
      : module_(module), function_(function), form_(form), places_(function.values.size()) {}

  void verify() {
    check_heading();
    if (function_.blocks.empty()) return;
    check_layout();
    for_each_instruction([&](BlockId block, Value value) { check_instruction(block, value); });
    check_order();
    const ControlFlow flow(function_);
    for_each_instruction([&](BlockId block, Value value) { check_dominance(flow, block, value); });
  }

 private:
  struct Place {
    BlockId block = kNone;
    uint32_t position = 0;
  };

  void require(bool holds, const char* rule) const {
    if (!holds) throw InputError(fmt::format("invalid ISA in function '{}': {}", function_.name, rule));
  }

  void require_of_block(BlockId block, bool holds, const char* rule) const {
    if (!holds) require(false, fmt::format("block b{}: {}", block, rule).c_str());
  }

  void require_of(Value value, bool holds, const char* rule) const {
    if (holds) return;
    require_of_block(places_[value].block, false,
                     fmt::format("'{}': {}", print(module_, function_, value), rule).c_str());
  }

  template <class Visit>
  void for_each_instruction(Visit visit) const {
    for (BlockId block = 0; block < function_.blocks.size(); ++block) {
      for (const Value value : function_.blocks[block]) visit(block, value);
    }
  }

  bool is_value_type(Type type) const {
    return type > Type::Void && (type < Type::Ptr || (type == Type::Ptr && form_ == Form::Portable));
  }

  bool have_types(const std::vector<Value>& values, const std::vector<Type>& types) const {
    return std::ranges::equal(values, types, {}, [&](Value value) { return function_[value].type; });
  }

  void check_heading() const {
    const auto allowed = [&](Type type) { return is_value_type(type); };
    require(
        std::ranges::all_of(function_.parameters, allowed) && std::ranges::all_of(function_.results, allowed),
        "a parameter or result has a type that this form does not allow");
    require(!function_.blocks.empty() || form_ == Form::Portable, "a lowered function needs a body");
    for (Value value = 0; value < function_.parameters.size(); ++value) {
      require(value < function_.values.size() && function_[value].op == Op::Parameter &&
                  function_[value].immediate == value && function_[value].type == function_.parameters[value],
              "the first values must be the parameters");
    }
  }

  void check_layout() {
    for (BlockId block = 0; block < function_.blocks.size(); ++block) {
      const Block& values = function_.blocks[block];
      require_of_block(block, !values.empty(), "it has no terminator");
      for (uint32_t position = 0; position < values.size(); ++position) {
        const Value value = values[position];
        require_of_block(block, value < places_.size() && is_known(function_[value].op),
                         "an instruction does not exist");
        require_of(value, places_[value].block == kNone, "it is placed twice");
        places_[value] = {block, position};
        const Op op = function_[value].op;
        const Op previous = position == 0 ? Op::Phi : function_[values[position - 1]].op;
        require_of(value, op != Op::Constant && op != Op::Parameter,
                   "constants and parameters belong in no block");
        require_of(value, has_trait(op, Terminator) == (position + 1 == values.size()),
                   "a block ends in its only terminator");
        require_of(value, op != Op::Phi || previous == Op::Phi, "phis come first in a block");
        require_of(value, function_[value].type == Type::Void || is_value_type(function_[value].type),
                   "this form does not allow its type");
      }
    }
  }

  bool exists(Value value) const {
    if (value >= places_.size()) return false;
    if (value < function_.parameters.size() || places_[value].block != kNone) return true;
    const Instruction& constant = function_[value];
    return constant.op == Op::Constant && is_value_type(constant.type) &&
           constant.immediate <= (constant.type == Type::Ptr ? 0 : all_ones(constant.type));
  }

  void check_instruction(BlockId block, Value value) const {
    const Instruction& instruction = function_[value];
    const Op op = instruction.op;
    require_of(value, !has_trait(op, form_ == Form::Portable ? Lowered : Portable),
               "this form does not allow the operation");
    require_of(value,
               std::ranges::all_of(instruction.operands, [&](Value operand) { return exists(operand); }),
               "an operand is dead or malformed");
    require_of(value, matches_signature(function_, instruction), "its types do not fit the operation");
    require_of(value, has_valid_immediate(module_, instruction), "its immediate is not valid");
    require_of(value, has_valid_file(module_, instruction.location), "its file does not exist");
    require_of(value, instruction.location.frame <= module_.frames.size(), "its frame does not exist");
    require_of(value, op != Op::Variable || block == 0, "variables belong in the entry block");
    check_named_blocks(value);
    if (op == Op::Call) {
      require_of(value, have_types(instruction.operands, module_.functions[instruction.immediate].parameters),
                 "the arguments do not match the callee's parameters");
    }
    if (op == Op::Result) check_result(value);
    if (op == Op::Return) {
      require_of(value, have_types(instruction.operands, function_.results),
                 "the values do not match the function's results");
    }
  }

  void check_named_blocks(Value value) const {
    const Instruction& instruction = function_[value];
    const auto& blocks = instruction.blocks;
    const size_t expected = instruction.op == Op::Phi      ? instruction.operands.size()
                            : instruction.op == Op::Branch ? 2
                            : instruction.op == Op::Jump   ? 1
                                                           : 0;
    require_of(value, blocks.size() == expected, "it names the wrong number of blocks");
    require_of(value,
               std::ranges::all_of(blocks, [&](BlockId block) { return block < function_.blocks.size(); }),
               "it names a block that does not exist");
    require_of(value, instruction.op != Op::Branch || blocks[0] != blocks[1], "its targets must differ");
  }

  void check_result(Value value) const {
    const Instruction& result = function_[value];
    const Value call = result.operands[0];
    const auto [block, position] = places_[value];
    const Value previous = position == 0 ? value : function_.blocks[block][position - 1];
    require_of(value,
               position > 0 && (previous == call || (function_[previous].op == Op::Result &&
                                                     function_[previous].operands[0] == call)),
               "a result follows its call");
    const auto& types = module_.functions[function_[call].immediate].results;
    require_of(value, result.immediate < types.size() && types[result.immediate] == result.type,
               "the callee has no such result");
  }

  void check_order() const {
    const size_t count = function_.blocks.size();
    std::vector<BlockId> latch(count, kNone);
    std::vector<BlockId> first_predecessor(count, kNone);
    for (BlockId block = 0; block < count; ++block) {
      require_of_block(block, block == 0 || first_predecessor[block] != kNone,
                       "no earlier block leads to it");
      const Value terminator = function_.blocks[block].back();
      for (const BlockId target : function_[terminator].blocks) {
        first_predecessor[target] = std::min(first_predecessor[target], block);
        if (target > block) continue;
        require_of(terminator, function_[terminator].op == Op::Jump, "only a jump may lead backwards");
        require_of(terminator, target != 0, "a loop may not start at the entry block");
        require_of(terminator, latch[target] == kNone, "a loop has one latch");
        latch[target] = block;
      }
    }
    std::vector<BlockId> headers;
    for (BlockId block = 1; block < count; ++block) {
      while (!headers.empty() && latch[headers.back()] < block) headers.pop_back();
      if (!headers.empty()) {
        require_of_block(block, first_predecessor[block] >= headers.back(),
                         "a loop is entered only at its header");
        require_of_block(block, latch[block] == kNone || latch[block] < latch[headers.back()],
                         "loops must nest");
      }
      if (latch[block] != kNone) headers.push_back(block);
      // Lowering expands calls, and adds loops of its own.
      if (form_ == Form::Portable && headers.size() > kMaxLoopDepth)
        require_of_block(block, false, fmt::format("loops nest more than {} deep", kMaxLoopDepth).c_str());
    }
  }

  void check_dominance(const ControlFlow& flow, BlockId block, Value value) const {
    const Instruction& instruction = function_[value];
    const bool is_phi = instruction.op == Op::Phi;
    if (is_phi) {
      std::vector<BlockId> sources = instruction.blocks;
      std::ranges::sort(sources);
      require_of(value, !sources.empty() && sources == flow.predecessors[block],
                 "a phi has one operand for each predecessor");
    }
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      const Place definition = places_[instruction.operands[i]];
      if (definition.block == kNone) continue;
      const Place use = is_phi ? Place{instruction.blocks[i], kNone} : places_[value];
      require_of(value,
                 definition.block == use.block ? definition.position < use.position
                                               : flow.dominates(definition.block, use.block),
                 "an operand's definition does not dominate it");
    }
  }

  const Module& module_;
  const Function& function_;
  Form form_;
  std::vector<Place> places_;
};

void verify_global(const Module& module, const Global& global) {
  const auto require = [&](bool holds, const char* rule) {
    if (!holds) throw InputError(fmt::format("invalid ISA in global '{}': {}", global.name, rule));
  };
  require(global.space <= Space::Constant && global.space != Space::Private,
          "its address space is not valid");
  require(std::has_single_bit(global.alignment), "its alignment is not a power of two");
  require(global.data.size() <= global.size, "its data is longer than it is");
  for (const Global::Relocation& relocation : global.relocations) {
    require(relocation.offset <= global.size && global.size - relocation.offset >= sizeof(uint64_t),
            "a pointer lies outside it");
    require(relocation.target < module.globals.size(), "a pointer's target does not exist");
  }
}

template <class Named>
void verify_unique_names(const std::vector<Named>& all, const char* kind) {
  std::unordered_set<std::string_view> names;
  for (const Named& named : all) {
    if (!names.insert(named.name).second)
      throw InputError(fmt::format("invalid ISA: two {} are named '{}'", kind, named.name));
  }
}

void verify_frames(const Module& module) {
  for (size_t index = 0; index < module.frames.size(); ++index) {
    const auto& [function, call] = module.frames[index];
    if (call.frame > index || !has_valid_file(module, call)) {
      throw InputError(
          fmt::format("invalid ISA: the call of frame {} ('{}') needs a file and an earlier frame that exist",
                      index + 1, function));
    }
  }
}

/// A depth-first walk with its own stack, as the chain of calls may be far too long.
void verify_calls(const Module& module) {
  std::vector<std::vector<uint32_t>> unvisited_callees(module.functions.size());
  for (size_t index = 0; index < module.functions.size(); ++index) {
    for_each_instruction(module.functions[index], [&](Value, const Instruction& instruction) {
      if (instruction.op == Op::Call) unvisited_callees[index].push_back(instruction.immediate);
    });
  }
  std::vector<bool> on_path(module.functions.size());
  std::vector<unsigned> depth(module.functions.size());  // Of the calls under each function.
  for (uint32_t root = 0; root < module.functions.size(); ++root) {
    for (std::vector<uint32_t> path = {root}; !path.empty();) {
      std::vector<uint32_t>& callees = unvisited_callees[path.back()];
      on_path[path.back()] = !callees.empty();
      if (callees.empty()) {
        const unsigned depth_of_caller = depth[path.back()] + 1;
        path.pop_back();
        if (path.empty()) break;
        if (depth_of_caller > kMaxCallDepth) {
          throw InputError(fmt::format("calls in '{}' nest more than {} deep",
                                       module.functions[path.back()].name, kMaxCallDepth));
        }
        depth[path.back()] = std::max(depth[path.back()], depth_of_caller);
        continue;
      }
      if (on_path[callees.back()]) {
        throw InputError(fmt::format("function '{}' is recursive, which a kernel does not allow",
                                     module.functions[callees.back()].name));
      }
      path.push_back(callees.back());
      callees.pop_back();
    }
  }
}

}  // namespace

void verify(const Module& module, Form form) {
  verify_unique_names(module.globals, "globals");
  verify_unique_names(module.functions, "functions");
  for (const Global& global : module.globals) verify_global(module, global);
  for (const Function& function : module.functions) FunctionVerifier(module, function, form).verify();
  verify_frames(module);
  verify_calls(module);
}

}  // namespace lockstep::isa

#include <fmt/format.h>

#include <algorithm>

#include "isa/analysis/control_flow.hpp"
#include "isa/error.hpp"
#include "isa/passes/edit.hpp"
#include "isa/passes/optimize.hpp"
#include "isa/passes/passes.hpp"

namespace lockstep::isa {
namespace {

// All in instructions. A tiny function is always inlined.
constexpr size_t kTiny = 48;
// The most that the further copies of one function may add.
constexpr size_t kGrowth = 3000;
// A pointer that is passed to a call loses its shape, and the variable behind it stays in memory.
constexpr size_t kGrowthWithPointers = 20000;
constexpr size_t kMostInstructions = 2'000'000;

/// The functions that `entry` reaches, callees first.
std::vector<uint32_t> callees_first(const std::vector<Function>& functions, uint32_t entry) {
  std::vector<uint32_t> order;
  std::vector<bool> seen(functions.size());
  std::vector<std::pair<uint32_t, bool>> pending = {{entry, false}};
  while (!pending.empty()) {
    const auto [function, is_finished] = pending.back();
    pending.pop_back();
    if (is_finished) order.push_back(function);
    if (seen[function]) continue;
    seen[function] = true;
    pending.emplace_back(function, true);
    for_each_instruction(functions[function], [&](Value, const Instruction& instruction) {
      if (instruction.op == Op::Call) pending.emplace_back(instruction.immediate, false);
    });
  }
  return order;
}

/// Numbers the listed functions from last to first.
std::vector<Function> select_functions(const std::vector<Function>& functions,
                                       const std::vector<uint32_t>& order) {
  std::vector<uint32_t> renamed(functions.size());
  std::vector<Function> selected;
  for (size_t index = order.size(); index-- > 0;) {
    renamed[order[index]] = selected.size();
    selected.push_back(functions[order[index]]);
  }
  for (Function& function : selected) {
    for_each_instruction(function, [&](Value, Instruction& instruction) {
      if (instruction.op == Op::Call) instruction.immediate = renamed[instruction.immediate];
    });
  }
  return selected;
}

/// Says where a callee's code stands once it is expanded at a call. Without `frames`, that is not recorded.
class FrameCopier {
 public:
  FrameCopier(std::vector<Frame>* frames, const Function& callee, Location call)
      : frames_(frames), callee_(callee), call_(call) {}

  Location operator()(Location location) {
    if (location.line == 0) return call_;
    if (frames_ == nullptr || call_.line == 0) return location;
    if (!copies_.contains(location.frame)) {
      Frame frame = location.frame == 0 ? Frame{callee_.name, call_} : (*frames_)[location.frame - 1];
      if (location.frame != 0) frame.call = (*this)(frame.call);
      frames_->push_back(std::move(frame));
      copies_[location.frame] = frames_->size();
    }
    location.frame = copies_[location.frame];
    return location;
  }

 private:
  std::vector<Frame>* frames_;
  const Function& callee_;
  Location call_;
  std::unordered_map<uint32_t, uint32_t> copies_;
};

/// Copies the callee's blocks to where the call was. Its returns meet in a new block after them, which is
/// where lanes that returned early wait for the rest. Gives the results.
std::vector<Value> expand(Rewriter& b, const Instruction& call, const Function& callee, Block& variables,
                          std::vector<Frame>* frames) {
  Function& caller = b.function;
  Cloner cloner(caller, callee);
  for (Value index = 0; index < call.operands.size(); ++index) cloner.values[index] = call.operands[index];
  std::vector<std::pair<BlockId, BlockId>> pairs;
  pairs.reserve(callee.blocks.size());
  for (BlockId block = 0; block < callee.blocks.size(); ++block) pairs.emplace_back(block, b.new_block());
  cloner.clone(pairs);
  b.jump(pairs[0].second);
  b.block = b.new_block();

  std::vector<Value> results;
  results.reserve(callee.results.size());
  for (const Type type : callee.results) results.push_back(caller.add({Op::Phi, type}));
  caller.blocks[b.block] = results;
  FrameCopier copier(frames, callee, call.location);
  for (const auto& [original, copy] : pairs) {
    std::erase_if(caller.blocks[copy], [&](Value value) {
      caller[value].location = copier(caller[value].location);
      if (caller[value].op == Op::Variable) variables.push_back(value);
      return caller[value].op == Op::Variable;
    });
    Instruction& terminator = caller.terminator(copy);
    if (terminator.op != Op::Return) continue;
    for (size_t index = 0; index < results.size(); ++index) {
      caller[results[index]].operands.push_back(terminator.operands[index]);
      caller[results[index]].blocks.push_back(copy);
    }
    terminator = {.op = Op::Jump, .blocks = {b.block}, .location = terminator.location};
  }
  return results;
}

/// Expands the calls that `is_chosen(block, callee)` picks.
void expand_calls(Function& caller, const std::vector<Function>& functions, std::vector<Frame>* frames,
                  const std::function<bool(BlockId, uint32_t)>& is_chosen) {
  std::unordered_map<Value, std::vector<Value>> results;
  Block variables;
  Rewriter b(caller);
  b.run([&](Value value, Instruction& instruction) {
    if (instruction.op == Op::Result) {
      const auto found = results.find(instruction.operands[0]);
      return found == results.end() ? value : found->second[instruction.immediate];
    }
    if (instruction.op != Op::Call || !is_chosen(b.visiting, instruction.immediate)) return value;
    if (caller.values.size() > kMostInstructions) {
      throw InputError(fmt::format("function '{}' has more than {} instructions once its calls are expanded",
                                   caller.name, kMostInstructions));
    }
    results[value] = expand(b, instruction, functions[instruction.immediate], variables, frames);
    return kNone;
  });
  caller.blocks[0].insert(caller.blocks[0].begin(), variables.begin(), variables.end());
  remove_unreachable_blocks(caller);  // A callee may never return.
}

/// The entry and the functions that it reaches, callers first.
Module extract(const Module& module, uint32_t entry) {
  Module result{.files = module.files, .frames = module.frames, .variables = module.variables};
  for (const Global& global : module.globals) {
    result.globals.push_back({global.name, global.space, global.size, global.alignment});
  }
  result.functions = select_functions(module.functions, callees_first(module.functions, entry));
  return result;
}

class Inliner {
 public:
  explicit Inliner(std::vector<Function>& functions)
      : functions_(functions), calls_(functions.size()), choice_(functions.size()) {
    for (const Function& function : functions) {
      for_each_instruction(function, [&](Value, const Instruction& instruction) {
        if (instruction.op == Op::Call) ++calls_[instruction.immediate];
      });
    }
  }

  void run() {
    for (size_t index = functions_.size(); index-- > 0;) {
      inline_into(functions_[index]);
      optimize(functions_[index]);
      choice_[index] = choose(index);
    }
  }

 private:
  enum class Choice { Never, UnlessRare, Always };

  Choice choose(size_t index) const {
    const Function& function = functions_[index];
    const size_t size = function.instruction_count();
    if (size <= kTiny || contains(function, Op::Barrier)) return Choice::Always;
    const bool has_pointers = std::ranges::count(function.parameters, Type::Ptr) != 0;
    // Such a function could not say where it faulted.
    if (has_pointers && !has_lines(function)) return Choice::Always;
    const bool fits = size * (calls_[index] - 1) <= (has_pointers ? kGrowthWithPointers : kGrowth);
    return fits ? Choice::UnlessRare : Choice::Never;
  }

  static bool has_lines(const Function& function) {
    return any_instruction(function,
                           [](const Instruction& instruction) { return instruction.location.line != 0; });
  }

  void inline_into(Function& caller) {
    if (!contains(caller, Op::Call)) return;
    const ControlFlow flow(caller);
    // A built-in function branches only to its slow paths.
    const bool is_built_in = caller.name.starts_with("lockstep_");
    const BlockId last = caller.blocks.size() - 1;
    expand_calls(caller, functions_, nullptr, [&](BlockId block, uint32_t callee) {
      const bool is_rare = is_built_in && !flow.dominates(block, last);
      return choice_[callee] == Choice::Always || (choice_[callee] == Choice::UnlessRare && !is_rare);
    });
  }

  std::vector<Function>& functions_;
  std::vector<size_t> calls_;
  std::vector<Choice> choice_;
};

}  // namespace

Module extract_and_expand(const Module& module, uint32_t entry,
                          const std::function<bool(const Function&)>& stays) {
  Module result = extract(module, entry);
  std::vector<bool> is_expanded(result.functions.size());
  for (size_t index = result.functions.size(); index-- > 0;) {
    Function& function = result.functions[index];
    expand_calls(function, result.functions, &result.frames,
                 [&](BlockId, uint32_t callee) -> bool { return is_expanded[callee]; });
    is_expanded[index] = !stays(function);
  }
  remove_uncalled_functions(result);
  return result;
}

Module extract_and_inline(const Module& module, uint32_t entry) {
  Module result = extract(module, entry);
  Inliner(result.functions).run();
  remove_uncalled_functions(result);
  return result;
}

void remove_uncalled_functions(Module& module) {
  module.functions = select_functions(module.functions, callees_first(module.functions, 0));
}

}  // namespace lockstep::isa

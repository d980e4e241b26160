#include "isa/lowering/lower.hpp"

#include <algorithm>

#include "isa/analysis/lane_axis.hpp"
#include "isa/lowering/steps.hpp"
#include "isa/passes/edit.hpp"
#include "isa/passes/optimize.hpp"
#include "isa/passes/passes.hpp"

namespace lockstep::isa {
namespace {

void note_traits(PreparedKernel& kernel, const Function& function) {
  const std::vector<uint32_t> uses = count_uses(function);
  for_each_instruction(function, [&](Value value, const Instruction& instruction) {
    const Op op = instruction.op;
    kernel.has_barriers |= op == Op::Barrier;
    kernel.sees_subgroups |= has_trait(op, Convergent);
    if (has_trait(op, Memory) && instruction.as<Access>().is_volatile) {
      kernel.sees_lockstep |= op == Op::Store || uses[value] != 0;
    }
    if (op == Op::Global && kernel.module.globals[instruction.immediate].space == Space::Local) {
      kernel.local_variables.insert(instruction.immediate);
    }
    if (op != Op::Query) return;
    const Query::Kind kind = instruction.as<Query>().kind;
    kernel.sees_subgroups |= kind >= Query::SubgroupSize;
    kernel.sees_groups |= kind != Query::GlobalId && kind != Query::GlobalSize &&
                          kind != Query::GlobalOffset && kind != Query::WorkDimensions;
  });
}

void note_size(PreparedKernel& kernel, const Function& function) {
  const ControlFlow flow(function);
  for (BlockId block = 0; block < function.blocks.size(); ++block) {
    if (flow.loop[block] == kNone) {
      kernel.steps_outside_loops += function.blocks[block].size();
    } else {
      kernel.has_loops = true;
    }
  }
}

}  // namespace

PreparedKernel prepare_kernel(const Module& module, uint32_t function, std::vector<bool> is_local_argument,
                              std::span<const uint64_t> aggregate_sizes) {
  PreparedKernel kernel{extract_and_inline(module, function), std::move(is_local_argument)};
  kernel.fields = lift_fields(kernel.module.functions[0], aggregate_sizes);
  kernel.is_local_argument.resize(kernel.module.functions[0].parameters.size());
  for (const Function& each : kernel.module.functions) {
    note_traits(kernel, each);
    note_size(kernel, each);
  }
  kernel.polls = std::ranges::any_of(find_polling_loops(kernel.module),
                                     [](const auto& loops) { return !loops.empty(); });
  kernel.sees_groups |= kernel.has_barriers || kernel.sees_subgroups || kernel.sees_lockstep ||
                        !kernel.local_variables.empty() ||
                        std::ranges::count(kernel.is_local_argument, true) != 0;
  if (!kernel.sees_subgroups && !kernel.sees_lockstep)
    kernel.lane_axis = choose_lane_axis(kernel.module.functions[0]);
  // A kernel that watches memory may also be watched.
  if (!kernel.sees_lockstep) kernel.accumulators = find_accumulators(kernel.module);
  return kernel;
}

LoweredKernel lower(const PreparedKernel& kernel, const Specialization& specialization) {
  Module module = kernel.module;
  Lowering lowering{kernel, specialization};
  const LeafRange leaves = launch_ranges(lowering);
  const auto with_shapes = [&](const auto& step) {
    const std::vector<Shapes> shapes = analyze_shapes(module, specialization.width);
    for (size_t index = 0; index < shapes.size(); ++index) step(module.functions[index], shapes[index]);
  };

  for (Function& function : module.functions) {
    lower_ids(function, &function == module.functions.data(), lowering);
    optimize(function);
    while (unroll_loops(function)) optimize(function);
  }
  remove_uncalled_functions(module);
  lower_pointers(module, lowering);
  for (Function& function : module.functions) {
    optimize(function);
    // Ranges say nothing of inactive lanes, so they come before the code that computes in those.
    prove_bounds(function, leaves);
    narrow_by_ranges(function, leaves);
    optimize(function);
    // They may show that a loop over the grid, such as SYCL puts round a kernel, never goes round again.
    if (unroll_loops(function)) optimize(function);
    // Narrowing both brings some facts to light and removes the tests that others rested on.
    prove_bounds(function, leaves);
    try_arguments_first(function, lowering);
  }
  lay_out_private_memory(module, lowering);
  for (Function& function : module.functions) lower_subgroup_operations(function, specialization);
  with_shapes(combine_atomics);
  // After the ranges too, which are tighter on the counters as they were written.
  with_shapes(split_inductions);
  RowWalks row_walks = RowWalks::None;
  with_shapes([&](Function& function, const Shapes& shapes) {
    row_walks = std::max(row_walks, unroll_row_walks(function, shapes));
  });
  if (kernel.polls) insert_yields(module);
  if (specialization.is_timed) std::ranges::for_each(module.functions, insert_stops);
  for (Function& function : module.functions) optimize(function);

  build_driver(module, lowering);
  for (Function& function : module.functions) {
    optimize(function);
    hoist_invariants(function);
    simplify_values(function);
    remove_dead_code(function);
    split_long_blocks(function);
  }
  remove_uncalled_functions(module);
  // Last, as no other pass knows that a capture is more than a copy.
  with_shapes(insert_captures);
  return {std::move(module), std::move(lowering.layout), row_walks};
}

}  // namespace lockstep::isa

#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <functional>
#include <map>

#include "emulator/jit/remarks.hpp"
#include "emulator/jit/runtime_calls.hpp"
#include "isa/analysis/shapes.hpp"

namespace lockstep::jit {

class LineTables;

struct Target {
  unsigned register_bytes = 16;
  bool is_x86 = false;
  bool has_avx2 = false;
  bool has_avx512 = false;
  Remarks* remarks = nullptr;   ///< If the user has asked for them.
  LineTables* lines = nullptr;  ///< Likewise.
};

// Every function takes the context and the inputs. All but the kernel then take a mask and their parameters.
inline constexpr unsigned kContextArgument = 0;
inline constexpr unsigned kInputsArgument = 1;
inline constexpr unsigned kMaskArgument = 2;

using Values = llvm::SmallVector<llvm::Value*, 4>;

/// The LLVM values that stand for one function's ISA values, and the builder that makes them. A uniform value
/// is a scalar, and any other a vector with an element for each lane.
class Wave {
 public:
  Wave(const isa::Function& function, const isa::Shapes& shapes, const Target& target, llvm::Function& output,
       std::vector<Site>& sites);

  /// Takes a scalar or a vector, whichever the value is.
  void define(isa::Value value, llvm::Value* result);
  llvm::Value* vector(isa::Value value);
  /// One lane. That of a value with a shape is computed with scalars, so its vector may never be needed.
  llvm::Value* scalar(isa::Value value, unsigned lane = 0);
  /// A lane of a vector, chosen at run time. It comes from a copy in memory that is made once, outside any
  /// later loop.
  llvm::Value* any_lane(isa::Value value, llvm::Value* lane);
  /// Scalars are kept for reuse until this is called, so they must be asked for before any branch.
  void begin_block(llvm::Value* active);

  llvm::Type* scalar_type(isa::Type type);
  llvm::VectorType* vector_type(llvm::Type* element, unsigned count = 0) const;
  llvm::Type* type_of(isa::Value value);
  llvm::Value* splat(llvm::Value* value, unsigned count = 0);
  /// Of a scalar or a vector.
  llvm::Value* plus(llvm::Value* value, int64_t addend);
  llvm::Value* times(llvm::Value* value, int64_t factor);
  /// 0, step, 2 * step and so on.
  llvm::Constant* ramp(llvm::Type* element, unsigned count, int64_t step);
  llvm::Value* shuffle(llvm::Value* source, unsigned count, const std::function<int(unsigned)>& pick);
  llvm::Value* slice(llvm::Value* source, unsigned first, unsigned count);
  /// The parts are of one type.
  llvm::Value* concatenate(Values parts);

  bool all_active() const;
  llvm::Value* bits(llvm::Value* lanes);
  llvm::Value* any(llvm::Value* lanes);
  llvm::Value* among_active(llvm::Value* lanes);
  llvm::Value* in_all_active(llvm::Value* holds);
  llvm::Value* first_active_lane();
  /// The element of the highest of these lanes, whose write to a shared address is the one that stays.
  llvm::Value* last_of(llvm::Value* vector, llvm::Value* lanes);

  llvm::AllocaInst* stack_slot(llvm::Type* type);
  llvm::BasicBlock* new_block();
  /// Emits both ways, and merges what they give. `is_usual` if the first is nearly always taken.
  Values choose(llvm::Value* condition, bool is_usual, const std::function<Values()>& if_true,
                const std::function<Values()>& if_false);

  /// Says that the current instruction takes a slow way.
  void remark(Remark::Kind kind) const {
    if (target.remarks != nullptr) target.remarks->add(kind);
  }

  /// A field of the Context.
  llvm::Value* field(size_t offset);
  /// Calls one of runtime_calls.hpp's functions for the active lanes.
  void call_runtime(const char* symbol, Site site, const Values& more = {});

  const isa::Function& function;
  const isa::Shapes& shapes;
  const Target& target;
  const unsigned width;
  llvm::Function& output;
  llvm::IRBuilder<> ir;
  llvm::Value* mask = nullptr;  ///< Of the block being emitted. Never empty.

 private:
  std::vector<Site>& sites_;
  std::vector<llvm::Value*> values_;
  std::map<std::pair<isa::Value, unsigned>, llvm::Value*> scalars_;
  std::map<isa::Value, llvm::AllocaInst*> copies_;
};

inline unsigned length_of(const llvm::Value* vector) {
  return llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements();
}

}  // namespace lockstep::jit

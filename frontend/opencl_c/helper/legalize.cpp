#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <vector>

#include "frontend/opencl_c/helper/ir.hpp"
#include "frontend/opencl_c/helper/late_addresses.hpp"
#include "frontend/opencl_c/helper/rewrites.hpp"
#include "isa/error.hpp"

namespace lockstep::frontend {
namespace {

/// SPIR-V wants each block after its dominator. Only a `goto` upsets that, and only such blocks move.
void order_by_dominance(llvm::Function& function) {
  const llvm::DominatorTree tree(function);
  llvm::SmallPtrSet<llvm::BasicBlock*, 32> placed;
  llvm::DenseMap<llvm::BasicBlock*, std::vector<llvm::BasicBlock*>> waiting;
  llvm::BasicBlock* last = &function.getEntryBlock();
  placed.insert(last);
  for (llvm::BasicBlock& block : llvm::make_early_inc_range(llvm::drop_begin(function))) {
    llvm::BasicBlock* dominator = tree[&block]->getIDom()->getBlock();
    if (!placed.contains(dominator)) {
      waiting[dominator].push_back(&block);
      continue;
    }
    for (std::vector<llvm::BasicBlock*> ready = {&block}; !ready.empty();) {
      llvm::BasicBlock* next = ready.back();
      ready.pop_back();
      next->moveAfter(last);
      last = next;
      placed.insert(next);
      llvm::append_range(ready, llvm::reverse(waiting[next]));
    }
  }
}

/// Before SPIR-V 1.4, choosing between vectors takes a vector of conditions.
void widen_condition(llvm::SelectInst& select) {
  const auto* type = llvm::dyn_cast<llvm::FixedVectorType>(select.getType());
  if (type == nullptr || select.getCondition()->getType()->isVectorTy()) return;
  select.setCondition(
      llvm::IRBuilder<>(&select).CreateVectorSplat(type->getNumElements(), select.getCondition()));
}

/// Clang leaves `as_uchar4(7)` as a cast of a vector with one element, which SPIR-V lacks.
void fold_constant_operands(llvm::Instruction& instruction) {
  for (llvm::Use& operand : instruction.operands()) {
    if (!llvm::isa<llvm::ConstantExpr, llvm::ConstantVector>(operand) || operand->getType()->isPointerTy())
      continue;
    operand = llvm::ConstantFoldConstant(llvm::cast<llvm::Constant>(operand),
                                         instruction.getModule()->getDataLayout());
  }
}

bool is_hint(const llvm::Instruction& instruction) {
  using namespace llvm::Intrinsic;
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call != nullptr &&
         llvm::is_contained<ID>({dbg_label, prefetch, var_annotation}, call->getIntrinsicID());
}

/// The translator garbles a linkage name that has other than ASCII in it.
void escape_name(llvm::GlobalValue& global) {
  if (global.hasLocalLinkage() || llvm::isASCII(global.getName())) return;
  const auto* function = llvm::dyn_cast<llvm::Function>(&global);
  if (function != nullptr && function->getCallingConv() == llvm::CallingConv::SPIR_KERNEL) {
    throw InputError("the name of kernel '" + global.getName().str() + "' is not ASCII");
  }
  std::string escaped;
  llvm::raw_string_ostream stream(escaped);
  llvm::printEscapedString(global.getName(), stream);
  global.setName(escaped);
}

/// The translator takes any call of a mangled name for a built-in if it starts like one: `atomic_add_float`,
/// `convert_colour`. So the program's own get another name, and keep the old one for other modules.
void set_apart(llvm::Function& function) {
  const std::string name = function.getName().str();
  function.setName("overload." + name);
  if (function.hasLocalLinkage()) return;
  auto* exported =
      llvm::Function::Create(function.getFunctionType(), function.getLinkage(), name, function.getParent());
  exported->copyAttributesFrom(&function);
  function.setLinkage(llvm::GlobalValue::InternalLinkage);

  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(function.getContext(), "", exported));
  const llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(exported->args()));
  llvm::CallInst* call = builder.CreateCall(&function, arguments);
  call->setCallingConv(function.getCallingConv());
  call->setAttributes(function.getAttributes());
  builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
}

/// A SPIR-V instruction has at most 65,535 words. Gives the same bytes with each longer array cut into
/// pieces.
llvm::Constant* split_long_arrays(llvm::Constant* value) {
  constexpr unsigned kLongest = 32768;
  std::vector<llvm::Constant*> parts;
  if (llvm::isa<llvm::ConstantAggregate, llvm::ConstantDataArray>(value)) {
    while (llvm::Constant* part = value->getAggregateElement(parts.size())) parts.push_back(part);
  }
  bool changed = false;
  for (llvm::Constant*& part : parts) {
    llvm::Constant* split = split_long_arrays(part);
    changed |= std::exchange(part, split) != split;
  }
  if (!changed && parts.size() <= kLongest) return value;

  if (parts.size() > kLongest) {
    std::vector<llvm::Constant*> pieces;
    for (llvm::ArrayRef rest(parts); !rest.empty();
         rest = rest.drop_front(std::min<size_t>(kLongest, rest.size()))) {
      const llvm::ArrayRef piece = rest.take_front(kLongest);
      pieces.push_back(
          changed ? llvm::ConstantStruct::getAnon(piece)
                  : llvm::ConstantArray::get(llvm::ArrayType::get(piece[0]->getType(), piece.size()), piece));
    }
    parts = std::move(pieces);
  }
  const auto* structure = llvm::dyn_cast<llvm::StructType>(value->getType());
  return llvm::ConstantStruct::getAnon(parts, structure != nullptr && structure->isPacked());
}

void replace_initializer(llvm::GlobalVariable& old, llvm::Constant* initializer) {
  llvm::GlobalVariable& variable = copy_with_type(old, initializer->getType());
  variable.setInitializer(initializer);
  old.replaceAllUsesWith(llvm::ConstantExpr::getBitCast(&variable, old.getType()));
  old.eraseFromParent();
}

/// SPIR-V's integers have no sign, and the translator keeps a kernel parameter's type only as it was spelled,
/// which may be a typedef. So "unsigned" joins the qualifiers, which it keeps too.
void mark_unsigned_parameters(llvm::Function& function) {
  const llvm::MDNode* types = function.getMetadata("kernel_arg_base_type");
  const llvm::MDNode* qualifiers = function.getMetadata("kernel_arg_type_qual");
  if (types == nullptr || qualifiers == nullptr) return;
  const auto text = [](const llvm::MDOperand& operand) {
    return llvm::cast<llvm::MDString>(operand)->getString();
  };
  llvm::SmallVector<llvm::Metadata*> marked;
  for (const auto& [type, words] : llvm::zip(types->operands(), qualifiers->operands())) {
    const bool is_unsigned = text(type).startswith("u") && !text(type).startswith("union ");
    marked.push_back(
        llvm::MDString::get(function.getContext(), text(words).str() + (is_unsigned ? " unsigned" : "")));
  }
  function.setMetadata("kernel_arg_type_qual", llvm::MDNode::get(function.getContext(), marked));
}

/// The sign of a vector type hint is lost likewise, so it goes into a source extension, which is free text.
void mark_unsigned_hint(llvm::Function& function) {
  const llvm::MDNode* hint = function.getMetadata("vec_type_hint");
  if (hint == nullptr || !llvm::mdconst::extract<llvm::ConstantInt>(hint->getOperand(1))->isZero()) return;
  llvm::LLVMContext& context = function.getContext();
  llvm::MDString* note = llvm::MDString::get(context, "lockstep_unsigned_hint." + function.getName().str());
  function.getParent()
      ->getOrInsertNamedMetadata("spirv.SourceExtension")
      ->addOperand(llvm::MDNode::get(context, note));
}

/// If a kernel's metadata names a sampler, the translator may give that parameter a second sampler type,
/// which then matches no other. The parameter's own type tells it enough.
void hide_sampler_parameters(llvm::Function& function) {
  const llvm::MDNode* types = function.getMetadata("kernel_arg_base_type");
  if (types == nullptr) return;
  llvm::LLVMContext& context = function.getContext();
  llvm::SmallVector<llvm::Metadata*> names(types->op_begin(), types->op_end());
  std::replace(names.begin(), names.end(), llvm::MDString::get(context, "sampler_t"),
               llvm::MDString::get(context, ""));
  function.setMetadata("kernel_arg_base_type", llvm::MDNode::get(context, names));
}

}  // namespace

void legalize_function(llvm::Function& function) {
  mark_unsigned_parameters(function);
  mark_unsigned_hint(function);
  hide_sampler_parameters(function);
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    fold_constant_operands(instruction);
    if (auto* select = llvm::dyn_cast<llvm::SelectInst>(&instruction)) widen_condition(*select);
    if (is_hint(instruction)) instruction.eraseFromParent();
  }
  order_by_dominance(function);
}

void legalize_globals(llvm::Module& module) {
  std::vector<llvm::Function*> overloads;
  for (llvm::Function& function : module) {
    // Each module keeps its own copy of a C99 inline function.
    if (function.hasAvailableExternallyLinkage()) function.setLinkage(llvm::GlobalValue::InternalLinkage);
    escape_name(function);
    if (!function.isDeclaration() && function.getName().startswith("_Z")) overloads.push_back(&function);
  }
  for (llvm::Function* function : overloads) set_apart(*function);

  move_late_addresses(module);
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals())) {
    escape_name(variable);
    if (!variable.hasInitializer()) continue;
    llvm::Constant* split = split_long_arrays(variable.getInitializer());
    if (split != variable.getInitializer()) replace_initializer(variable, split);
  }
}

}  // namespace lockstep::frontend

#include "frontend/opencl_c/helper/late_addresses.hpp"

#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include <vector>

namespace lockstep::frontend {
namespace {

class AddressMover {
 public:
  explicit AddressMover(llvm::Module& module) : module_(module), layout_(module.getDataLayout()) {}

  void run() {
    for (llvm::GlobalVariable& variable : module_.globals()) visit(variable);
    if (table_.empty()) return;
    llvm::Constant* rows = llvm::ConstantStruct::getAnon(table_);
    constexpr unsigned kConstantSpace = 2;
    module_.getGlobalList().push_back(new llvm::GlobalVariable(
        rows->getType(), /*isConstant=*/true, llvm::GlobalValue::InternalLinkage, rows,
        "__lockstep_late_addresses", llvm::GlobalValue::NotThreadLocal, kConstantSpace));
  }

 private:
  /// A depth-first walk. Returns false for a variable that the walk is still inside: that closes a cycle.
  bool visit(llvm::GlobalVariable& variable) {
    if (const auto [known, is_new] = is_finished_.try_emplace(&variable, false); !is_new)
      return known->second;
    if (variable.hasInitializer()) variable.setInitializer(strip(variable.getInitializer(), variable, 0));
    return is_finished_[&variable] = true;
  }

  /// Gives `value`, which lies at `offset` in `owner`, with zeros for the addresses that go to the table.
  llvm::Constant* strip(llvm::Constant* value, llvm::GlobalVariable& owner, uint64_t offset) {
    if (llvm::isa<llvm::ConstantStruct, llvm::ConstantArray>(value)) return strip_parts(value, owner, offset);
    const auto* cast = llvm::dyn_cast<llvm::PtrToIntOperator>(value);
    llvm::Constant* address = cast != nullptr ? llvm::cast<llvm::Constant>(cast->getOperand(0)) : value;
    auto* target = llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(address));
    if (target == nullptr || (cast == nullptr && visit(*target))) return value;
    table_.insert(table_.end(), {byte_address(owner, offset), address});
    return llvm::Constant::getNullValue(value->getType());
  }

  llvm::Constant* strip_parts(llvm::Constant* whole, llvm::GlobalVariable& owner, uint64_t offset) {
    auto* structure = llvm::dyn_cast<llvm::StructType>(whole->getType());
    std::vector<llvm::Constant*> parts;
    while (llvm::Constant* part = whole->getAggregateElement(parts.size())) {
      const uint64_t start = structure != nullptr
                                 ? layout_.getStructLayout(structure)->getElementOffset(parts.size())
                                 : layout_.getTypeAllocSize(part->getType()).getFixedSize() * parts.size();
      parts.push_back(strip(part, owner, offset + start));
    }
    if (structure != nullptr) return llvm::ConstantStruct::get(structure, parts);
    return llvm::ConstantArray::get(llvm::cast<llvm::ArrayType>(whole->getType()), parts);
  }

  static llvm::Constant* byte_address(llvm::GlobalVariable& variable, uint64_t offset) {
    llvm::Type* byte = llvm::Type::getInt8Ty(variable.getContext());
    return llvm::ConstantExpr::getGetElementPtr(
        byte, llvm::ConstantExpr::getBitCast(&variable, byte->getPointerTo(variable.getAddressSpace())),
        llvm::ConstantInt::get(llvm::Type::getInt64Ty(variable.getContext()), offset));
  }

  llvm::Module& module_;
  const llvm::DataLayout& layout_;
  llvm::DenseMap<llvm::GlobalVariable*, bool> is_finished_;
  std::vector<llvm::Constant*> table_;
};

}  // namespace

void move_late_addresses(llvm::Module& module) { AddressMover(module).run(); }

}  // namespace lockstep::frontend

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <vector>

#include "frontend/opencl_c/helper/ir.hpp"
#include "frontend/opencl_c/helper/rewrites.hpp"

namespace lockstep::frontend {
namespace {

// The values that clang's header gives these constants.
constexpr unsigned kEveryFence = 7;  // CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE | CLK_IMAGE_MEM_FENCE
constexpr unsigned kSequentiallyConsistent = 5;
constexpr unsigned kWorkGroup = 1;
constexpr unsigned kAllDevices = 3;
constexpr unsigned kNearestFilter = 0x10;
constexpr unsigned kLinearFilter = 0x20;

/// The two halves of an Itanium-mangled name, `_Z<length><name><parameters>`.
struct Signature {
  llvm::StringRef name;
  llvm::StringRef parameters;

  static Signature of(llvm::StringRef mangled) {
    size_t length = 0;
    if (!mangled.consume_front("_Z") || mangled.consumeInteger(10, length)) return {};
    return {mangled.take_front(length), mangled.substr(length)};
  }
  std::string mangled() const { return "_Z" + std::to_string(name.size()) + name.str() + parameters.str(); }
};

llvm::CallInst* call_builtin(llvm::IRBuilder<>& builder, const Signature& signature, llvm::Type* result,
                             llvm::ArrayRef<llvm::Value*> arguments) {
  return call_import(builder, signature.mangled(), result, arguments);
}

class BuiltinCall {
 public:
  BuiltinCall(llvm::CallInst& call, Signature signature)
      : call_(call), signature_(signature), builder_(&call) {}

  void legalize() {
    const llvm::StringRef name = signature_.name;
    if (is_one_of({"barrier", "work_group_barrier", "sub_group_barrier", "mem_fence", "read_mem_fence",
                   "write_mem_fence", "atomic_work_item_fence"})) {
      make_constant(0, kEveryFence);
      strengthen_order_and_scope();
    } else if (name.startswith("atomic_")) {
      strengthen_order_and_scope();
      note_work_group_scope();
      if (name.startswith("atomic_compare_exchange_") && argument(2)->getType()->isFloatingPointTy())
        exchange_as_integer();
    } else if (is_one_of({"get_global_id", "get_local_id", "get_group_id", "get_global_offset"})) {
      select_dimension(0);
    } else if (is_one_of(
                   {"get_global_size", "get_local_size", "get_enqueued_local_size", "get_num_groups"})) {
      select_dimension(1);
    } else if (name == "sub_group_non_uniform_broadcast" && !llvm::isa<llvm::Constant>(argument(1))) {
      call_import(builder_, "__lockstep_note_broadcast_id", builder_.getVoidTy(), argument(1));
      rename("sub_group_shuffle");
    } else if (name.startswith("intel_sub_group_reduce_") || name.startswith("intel_sub_group_scan_") ||
               name == "intel_sub_group_broadcast") {
      rename(name.drop_front(llvm::StringRef("intel_").size()));
    } else if (name == "dot" && argument(0)->getType()->isHalfTy()) {
      replace(builder_.CreateFMul(argument(0), argument(1)));
    } else if (name.startswith("dot_") && name.contains("_4x8packed_")) {
      unpack_dot_product();
    } else if (call_.getCalledOperand()->getName() == "__translate_sampler_initializer") {
      default_to_nearest_filter();
    }
  }

 private:
  bool is_one_of(std::initializer_list<llvm::StringRef> names) const {
    return llvm::is_contained(names, signature_.name);
  }
  llvm::Value* argument(unsigned index) const { return call_.getArgOperand(index); }
  llvm::SmallVector<llvm::Value*> arguments() const { return llvm::SmallVector<llvm::Value*>(call_.args()); }

  void replace(llvm::Value* value) {
    call_.replaceAllUsesWith(value);
    call_.eraseFromParent();
  }

  void rename(llvm::StringRef name) {
    replace(call_builtin(builder_, {name, signature_.parameters}, call_.getType(), arguments()));
  }

  void make_constant(unsigned index, unsigned otherwise) {
    if (!llvm::isa<llvm::ConstantInt>(argument(index)))
      call_.setArgOperand(index, builder_.getInt32(otherwise));
  }

  /// The strongest order and the widest scope serve for any that is known only at run time. These parameters
  /// come last: a compare-exchange has two orders, and the scope may be left out.
  void strengthen_order_and_scope() {
    unsigned index = call_.arg_size();
    if (signature_.parameters.endswith("memory_scope")) make_constant(--index, kAllDevices);
    if (!signature_.parameters.contains("memory_order")) return;
    make_constant(--index, kSequentiallyConsistent);
    if (signature_.name.contains("compare_exchange")) make_constant(--index, kSequentiallyConsistent);
  }

  /// The translator gives that scope to the atomic functions of OpenCL C 1 too, which work between
  /// work-groups.
  void note_work_group_scope() {
    if (signature_.parameters.endswith("memory_scope") &&
        llvm::cast<llvm::ConstantInt>(argument(call_.arg_size() - 1))->equalsInt(kWorkGroup))
      call_import(builder_, "__lockstep_note_explicit_scope", builder_.getVoidTy(), {});
  }

  /// The translator makes invalid SPIR-V of a constant sampler that names no filter.
  void default_to_nearest_filter() {
    const auto* bits = llvm::dyn_cast<llvm::ConstantInt>(argument(0));
    if (bits != nullptr && (bits->getZExtValue() & kLinearFilter) == 0)
      call_.setArgOperand(0, builder_.getInt32(bits->getZExtValue() | kNearestFilter));
  }

  /// SPIR-V compares and exchanges only integers.
  void exchange_as_integer() {
    const unsigned bits = argument(2)->getType()->getScalarSizeInBits();
    llvm::Type* integer = builder_.getIntNTy(bits);
    llvm::SmallVector<llvm::Value*> operands = arguments();
    std::string parameters;
    const char code = bits == 64 ? 'l' : bits == 32 ? 'i' : 's';
    for (unsigned i : {0, 1}) {
      const unsigned space = operands[i]->getType()->getPointerAddressSpace();
      operands[i] = builder_.CreateBitCast(operands[i], integer->getPointerTo(space));
      parameters += "PU3AS" + std::to_string(space) + "V" + code;
    }
    operands[2] = builder_.CreateBitCast(operands[2], integer);
    parameters += code + std::string(operands.size() - 3, 'i');
    replace(call_builtin(builder_, {signature_.name, parameters}, call_.getType(), operands));
  }

  /// The translator knows only the vector forms of `dot_4x8packed_us_int` and its like.
  void unpack_dot_product() {
    const auto [name, signs] = signature_.name.split("_4x8packed_");
    const auto vector_code = [](char sign) -> std::string { return sign == 'u' ? "Dv4_h" : "Dv4_c"; };
    std::string parameters = vector_code(signs[0]) + (signs[0] == signs[1] ? "S_" : vector_code(signs[1]));
    parameters += signature_.parameters.drop_front(2);
    llvm::SmallVector<llvm::Value*> operands = arguments();
    for (unsigned i : {0, 1}) {
      operands[i] = builder_.CreateBitCast(operands[i], llvm::FixedVectorType::get(builder_.getInt8Ty(), 4));
    }
    replace(call_builtin(builder_, {name, parameters}, call_.getType(), operands));
  }

  /// The translator indexes a three-element vector with the dimension, whatever it is.
  void select_dimension(uint64_t beyond_the_third) {
    constexpr unsigned kDimensions = 3;
    const auto* known = llvm::dyn_cast<llvm::ConstantInt>(argument(0));
    if (known != nullptr && known->getZExtValue() < kDimensions) return;
    llvm::Value* result = llvm::ConstantInt::get(call_.getType(), beyond_the_third);
    for (unsigned i = 0; known == nullptr && i < kDimensions; ++i) {
      llvm::Value* dimension = builder_.getInt32(i);
      llvm::Value* value = call_builtin(builder_, signature_, call_.getType(), dimension);
      result = builder_.CreateSelect(builder_.CreateICmpEQ(argument(0), dimension), value, result);
    }
    replace(result);
  }

  llvm::CallInst& call_;
  Signature signature_;
  llvm::IRBuilder<> builder_;
};

}  // namespace

void legalize_builtin_calls(llvm::Module& module) {
  std::vector<llvm::CallInst*> calls;
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) continue;
    for (llvm::User* user : function.users()) {
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(user)) calls.push_back(call);
    }
  }
  for (llvm::CallInst* call : calls)
    BuiltinCall(*call, Signature::of(call->getCalledOperand()->getName())).legalize();
}

}  // namespace lockstep::frontend

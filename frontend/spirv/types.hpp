#pragma once

#include <deque>
#include <functional>
#include <unordered_map>
#include <vector>

#include "frontend/program.hpp"
#include "frontend/spirv/module.hpp"

namespace lockstep::frontend::spirv {

/// A SPIR-V type, with its layout in memory and as a flat list of ISA scalars.
struct Type {
  enum Kind {
    Void,
    Bool,
    Int,
    Float,
    Pointer,
    Pipe,
    Reservation,
    Sampler,
    Event,
    Vector,
    Array,  ///< Or a matrix of columns, or a runtime array with a count of 0.
    Image,  ///< Laid out as a struct, like the next.
    SampledImage,
    Struct,
    Function,
    Opaque
  };

  struct Member {
    const Type* type;
    uint64_t offset;
    uint64_t first_scalar;
    bool is_volatile = false;
  };

  bool is_scalar() const { return kind >= Bool && kind <= Event; }
  bool is_composite() const { return kind >= Vector && kind <= Struct; }
  /// A vector's element, or else the type itself.
  const Type& component() const { return kind == Vector ? *element : *this; }
  const Type& pointee() const;
  /// An element of a vector or an array, or a member of a struct.
  Member member(uint64_t index) const;
  /// Visits each scalar in order, with its offset.
  void for_each_scalar(const std::function<void(const Type&, uint64_t)>& visit, uint64_t offset = 0) const;
  std::vector<isa::Type> scalar_types() const;

  Kind kind = Void;
  isa::Type scalar = isa::Type::Void;  ///< Of a scalar. A half is an I16.
  unsigned odd_width = 0;              ///< Of an integer that is narrower than its scalar.
  uint64_t size = 0;
  uint64_t alignment = 1;
  uint64_t scalar_count = 0;
  uint64_t count = 0;                      ///< Of elements or members.
  const Type* element = nullptr;           ///< Or the pointee, or the function's result.
  std::vector<Member> members;             ///< Or the function's parameters.
  isa::Space space = isa::Space::Generic;  ///< That a pointer points into.
  ImageType image = ImageType::Line;
  unsigned depth = 0;
  uint64_t stride =
      0;  ///< From one element, or pointee, to the next. For a pointer, 0 leaves it to the pointee.
  /// The layout of a matrix belongs to the member that holds it, so one id may have several types.
  Id id = 0;
};

isa::Space space_of(uint32_t storage_class);

class Types {
 public:
  explicit Types(const Module& module) : module_(module) {}

  /// Gives the value of an integer constant.
  using Evaluate = std::function<uint64_t(Id)>;
  /// Returns false if the instruction does not declare a type.
  bool declare(const Instruction& instruction, const Evaluate& evaluate);

  const Type& operator[](Id type) const;
  const Type& of_value(Id value) const { return (*this)[module_.definition(value).type]; }
  bool has_odd_widths() const { return has_odd_widths_; }

 private:
  Type make_sequence(Type::Kind kind, const Instruction& instruction, uint64_t count) const;
  Type make_struct(const Instruction& instruction);
  const Type& with_matrix_layout(const Type& type, uint64_t stride, bool is_row_major);
  Type make_function(const Instruction& instruction) const;
  void declare_pointer(Id id, uint32_t storage_class, const Type* pointee);

  const Module& module_;
  std::unordered_map<Id, Type> types_;
  std::deque<Type> layouts_;
  bool has_odd_widths_ = false;
};

}  // namespace lockstep::frontend::spirv

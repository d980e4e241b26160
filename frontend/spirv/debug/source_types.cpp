#include "frontend/spirv/debug/source_types.hpp"

#include <bit>

namespace lockstep::frontend::spirv {
namespace {

using Kind = SourceType::Kind;

constexpr unsigned kDeepest = 200;
constexpr uint64_t kPointerSize = 8;
/// Version 200 of the non-semantic set describes each dimension of an array with one of these.
constexpr uint32_t kDebugTypeSubrange = 201;

SourceType sequence(Kind kind, const SourceType& element, uint64_t count) {
  const uint64_t stride = element.size;
  return {.kind = kind,
          .size = stride * (kind == Kind::Vector ? std::bit_ceil(count & 0xFFFF) : count),
          .element = &element,
          .count = count,
          .stride = stride};
}

SourceType alias(std::string name, const SourceType& target) {
  return {.kind = Kind::Alias, .name = std::move(name), .size = target.size, .element = &target};
}

/// Whether following its elements leads back to the type, as only a damaged module's does.
bool is_circular(const SourceType& type) {
  const SourceType* inner = type.element;
  while (inner != nullptr && inner != &type) inner = inner->element;
  return inner != nullptr;
}

}  // namespace

SourceTypes::SourceTypes(const Unit& unit, const DebugEntries& entries, DebugInfo& output)
    : unit_(unit), entries_(entries), output_(output) {
  for (const Instruction& instruction : unit.module.debug) {
    if (instruction.op == OpMemberName)
      member_names_[{instruction[0], instruction[1]}] = instruction.string(2);
  }
}

template <class Key>
const SourceType& SourceTypes::remember(std::unordered_map<Key, const SourceType*>& known, Key key,
                                        const std::function<SourceType()>& make) {
  if (const auto found = known.find(key); found != known.end()) return *found->second;
  // It stands as opaque while it is made, so that it may point to itself.
  SourceType& type = output_.types.emplace_back(SourceType{.name = "void"});
  if (depth_ == kDeepest) return type;
  known[key] = &type;
  ++depth_;
  type = make();
  --depth_;
  if (is_circular(type)) type = {.name = "void"};
  return type;
}

const SourceType& SourceTypes::operator[](Id id) {
  return remember(types_, id, [&] { return read(entries_[id]); });
}

std::string SourceTypes::qualified_name(const std::string& name, Id parent) const {
  std::string qualified = name;
  for (unsigned depth = 0; depth < kDeepest; ++depth) {
    const DebugEntry& entry = entries_[parent];
    std::string outer;
    if (entry.kind == OpenCLDebugInfo100DebugTypeTemplate) {
      parent = entry.id(0);
      continue;
    }
    if (entry.kind == OpenCLDebugInfo100DebugLexicalBlock) {
      outer = entries_.text(entry, 4);
      parent = entry.id(3);
    } else if (entry.kind == OpenCLDebugInfo100DebugTypeComposite) {
      outer = entries_.text(entry, 0);
      parent = entry.id(5);
      // DPC++ gives the closure that is a kernel the kernel's mangled name.
      if (outer.empty() || outer.starts_with("_Z")) outer = "{lambda}";
    } else {
      break;
    }
    // SYCL's version is an inline namespace, which no source spells.
    if (!outer.empty() && outer != "_V1") qualified.insert(0, outer + "::");
  }
  return qualified;
}

SourceType SourceTypes::read(const DebugEntry& entry) {
  const auto base = [&](size_t index) -> const SourceType& { return (*this)[entry.id(index)]; };
  switch (entry.kind) {
    case OpenCLDebugInfo100DebugTypeBasic: return read_basic(entry);
    case OpenCLDebugInfo100DebugTypePointer: {
      const bool is_reference = (entries_.number(entry, 2) & (OpenCLDebugInfo100FlagLValueReference |
                                                              OpenCLDebugInfo100FlagRValueReference)) != 0;
      return {
          .kind = is_reference ? Kind::Reference : Kind::Pointer, .size = kPointerSize, .element = &base(0)};
    }
    case OpenCLDebugInfo100DebugTypeQualifier:
    case OpenCLDebugInfo100DebugTypeTemplate: return alias("", base(0));
    case OpenCLDebugInfo100DebugTypedef: return alias(entries_.text(entry, 0), base(1));
    case OpenCLDebugInfo100DebugTypeArray: return read_array(entry);
    case OpenCLDebugInfo100DebugTypeVector: return sequence(Kind::Vector, base(0), entries_.number(entry, 1));
    case OpenCLDebugInfo100DebugTypeEnum: return read_enum(entry);
    case OpenCLDebugInfo100DebugTypeComposite: return read_composite(entry);
    default: return {.name = "void"};
  }
}

SourceType SourceTypes::read_basic(const DebugEntry& entry) const {
  SourceType type{.name = entries_.text(entry, 0), .size = entries_.constant(entry, 1) / 8};
  if (!std::has_single_bit(type.size) || type.size > sizeof(uint64_t)) return type;
  switch (entries_.number(entry, 2)) {
    case OpenCLDebugInfo100Boolean: type.kind = Kind::Bool; break;
    case OpenCLDebugInfo100Float: type.kind = type.size > 1 ? Kind::Float : Kind::Opaque; break;
    case OpenCLDebugInfo100Signed:
    case OpenCLDebugInfo100SignedChar: type.kind = Kind::Signed; break;
    default: type.kind = Kind::Unsigned;
  }
  return type;
}

SourceType SourceTypes::read_array(const DebugEntry& entry) {
  // LLVM's translator follows the lengths with as many lower bounds, which C leaves out.
  std::vector<uint64_t> lengths;
  for (size_t index = 1; index < entry.operands.size() && index <= kDeepest; ++index) {
    const DebugEntry& range = entries_[entry.id(index)];
    if (range.kind == kDebugTypeSubrange) {
      lengths.push_back(entries_.constant(range, 2));
    } else if (const auto length = unit_.integer(entry.id(index)); length || lengths.empty()) {
      lengths.push_back(length.value_or(0));
    }
  }
  const SourceType* type = &(*this)[entry.id(0)];
  for (auto length = lengths.rbegin(); length != lengths.rend(); ++length)
    type = &output_.types.emplace_back(sequence(Kind::Array, *type, *length < INT32_MAX ? *length : 0));
  return alias("", *type);
}

SourceType SourceTypes::read_enum(const DebugEntry& entry) {
  constexpr size_t kFirstEnumerator = 8;
  const bool is_unsigned = (*this)[entry.id(1)].resolved().kind == Kind::Unsigned;
  SourceType type{.name = qualified_name(entries_.text(entry, 0), entry.id(5)),
                  .size = entries_.constant(entry, 6) / 8};
  if (!std::has_single_bit(type.size) || type.size > sizeof(uint64_t)) return type;
  type.kind = is_unsigned ? Kind::Unsigned : Kind::Signed;
  for (size_t index = kFirstEnumerator; index + 1 < entry.operands.size(); index += 2) {
    const uint64_t bits = entries_.constant(entry, index);
    const bool is_short = !is_unsigned && bits <= UINT32_MAX;
    type.enumerators.emplace(is_short ? static_cast<int32_t>(bits) : static_cast<int64_t>(bits),
                             entries_.text(entry, index + 1));
  }
  return type;
}

SourceType SourceTypes::read_composite(const DebugEntry& entry) {
  constexpr size_t kFirstMember = 9;
  const std::string name = entries_.text(entry, 0);
  SourceType type{.name = name.empty() || name.starts_with("_Z") ? "" : qualified_name(name, entry.id(5)),
                  .size = entries_.constant(entry, 7) / 8};
  if ((entries_.number(entry, 8) & OpenCLDebugInfo100FlagFwdDecl) != 0) return type;
  type.kind = Kind::Struct;
  for (size_t index = kFirstMember; index < entry.operands.size(); ++index)
    add_member(type, entries_[entry.id(index)]);
  return type;
}

void SourceTypes::add_member(SourceType& composite, const DebugEntry& entry) {
  // The OpenCL set has one more operand, which names the composite.
  const size_t extra = entry.is_non_semantic ? 0 : 1;
  if (entry.kind == OpenCLDebugInfo100DebugTypeInheritance)
    composite.members.push_back({"", &(*this)[entry.id(extra)], entries_.constant(entry, extra + 1) / 8});
  if (entry.kind != OpenCLDebugInfo100DebugTypeMember ||
      (entries_.number(entry, extra + 7) & OpenCLDebugInfo100FlagStaticMember) != 0)
    return;
  const uint64_t first_bit = entries_.constant(entry, extra + 5);
  const uint64_t bits = entries_.constant(entry, extra + 6);
  SourceType::Member member{entries_.text(entry, 0), &(*this)[entry.id(1)], first_bit / 8};
  const SourceType& type = member.type->resolved();
  if (type.kind >= Kind::Bool && type.kind <= Kind::Unsigned && bits != 0 && bits < 8 * type.size) {
    member.offset -= member.offset % type.size;
    member.first_bit = first_bit - 8 * member.offset;
    member.bits = bits;
  }
  composite.members.push_back(std::move(member));
}

const SourceType& SourceTypes::derive(const Type& type) {
  return remember(derived_, &type, [&]() -> SourceType {
    switch (type.kind) {
      case Type::Bool:
      case Type::Int:
      case Type::Float: return derive_scalar(type);
      case Type::Pointer:
        return {.kind = Kind::Pointer, .size = kPointerSize, .element = &derive(type.pointee())};
      case Type::Vector:
      case Type::Array: return derive_sequence(type);
      case Type::Struct: return derive_struct(type);
      default: return {.name = type.kind == Type::Image ? "image" : "void"};
    }
  });
}

SourceType SourceTypes::derive_scalar(const Type& type) const {
  const uint64_t size = type.size;
  if (type.kind == Type::Bool) return {Kind::Bool, "bool", size};
  if (type.kind == Type::Float)
    return {Kind::Float, size == 2 ? "half" : size == 4 ? "float" : "double", size};
  // A kernel's integers have no sign of their own, and most that matter have one in the source.
  const bool is_signed = !unit_.module.is_shader || unit_.module.definition(type.id)[1] != 0;
  const std::string name = size == 1 ? "char" : size == 2 ? "short" : size == 4 ? "int" : "long";
  return {is_signed ? Kind::Signed : Kind::Unsigned, is_signed ? name : "u" + name, size};
}

SourceType SourceTypes::derive_sequence(const Type& type) {
  const SourceType& element = derive(*type.element);
  SourceType made{.kind = type.kind == Type::Vector ? Kind::Vector : Kind::Array,
                  .size = type.size,
                  .element = &element,
                  .count = type.count,
                  .stride = type.stride};
  if (!unit_.module.is_shader || type.count == 0) return made;
  // In a buffer, the next member or the end may come straight after the last element.
  made.size = (type.count - 1) * type.stride + element.size;
  if (type.kind == Type::Vector && (element.size == 4 || element.kind == Kind::Bool))
    made.name =
        fmt::format("{}vec{}", element.kind == Kind::Float ? "" : element.name.substr(0, 1), type.count);
  if (unit_.module.definition(type.id).op == OpTypeMatrix && element.name.starts_with("vec"))
    made.name = fmt::format("mat{}x{}", type.count, element.count);
  return made;
}

SourceType SourceTypes::derive_struct(const Type& type) {
  SourceType made{Kind::Struct, unit_.module.name(type.id), unit_.module.is_shader ? 0 : type.size};
  for (const Type::Member& member : type.members) {
    const auto name = member_names_.find({type.id, made.members.size()});
    made.members.push_back(
        {name != member_names_.end() ? name->second : fmt::format("m{}", made.members.size()),
         &derive(*member.type), member.offset});
    made.size = std::max(made.size, member.offset + made.members.back().type->size);
  }
  return made;
}

}  // namespace lockstep::frontend::spirv

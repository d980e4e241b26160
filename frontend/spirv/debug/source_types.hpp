#pragma once

#include "frontend/debug_info.hpp"
#include "frontend/spirv/debug/entries.hpp"

namespace lockstep::frontend::spirv {

/// Reads types as they are asked for. One that is not understood comes out opaque.
class SourceTypes {
 public:
  SourceTypes(const Unit& unit, const DebugEntries& entries, DebugInfo& output);

  /// From the id of a debug type.
  const SourceType& operator[](Id id);
  /// From a SPIR-V type and the names of its members.
  const SourceType& derive(const Type& type);

  /// The name of a type or a function, after those of the namespaces and classes around it.
  std::string qualified_name(const std::string& name, Id parent) const;

 private:
  SourceType read(const DebugEntry& entry);
  SourceType read_basic(const DebugEntry& entry) const;
  SourceType read_array(const DebugEntry& entry);
  SourceType read_enum(const DebugEntry& entry);
  SourceType read_composite(const DebugEntry& entry);
  void add_member(SourceType& composite, const DebugEntry& entry);
  SourceType derive_scalar(const Type& type) const;
  SourceType derive_sequence(const Type& type);
  SourceType derive_struct(const Type& type);
  /// What `make` gives the first time that it is asked for under this key.
  template <class Key>
  const SourceType& remember(std::unordered_map<Key, const SourceType*>& known, Key key,
                             const std::function<SourceType()>& make);

  const Unit& unit_;
  const DebugEntries& entries_;
  DebugInfo& output_;
  std::unordered_map<Id, const SourceType*> types_;
  std::unordered_map<const Type*, const SourceType*> derived_;
  std::map<std::pair<Id, uint32_t>, std::string> member_names_;
  unsigned depth_ = 0;
};

}  // namespace lockstep::frontend::spirv

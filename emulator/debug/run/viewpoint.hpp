#pragma once

#include "emulator/debug/code/symbols.hpp"
#include "emulator/debug/expression/evaluate.hpp"
#include "emulator/debug/run/group.hpp"

namespace lockstep::debug {

/// What a work-group can reach, checked at each access.
class GroupMemory : public Surroundings {
 public:
  explicit GroupMemory(const Group& group) : group_(group) {}

  uint64_t room(uint64_t address) const override;
  std::string read(uint64_t address, uint64_t size) const override;
  void write(uint64_t address, std::string_view bytes) const override;

 protected:
  ~GroupMemory() = default;
  const Group& group_;

 private:
  void copy(uint64_t address, char* bytes, uint64_t size, bool is_write) const;
};

/// One lane's variables, by the names that they have at a position in the source.
class Viewpoint final : public GroupMemory {
 public:
  /// A name, and its value or else why it has none.
  struct Entry {
    std::string name;
    std::optional<Value> value;
    SourceVariable::Role role;
    bool is_global;
  };

  /// `position` is null where there is no source.
  Viewpoint(const Symbols& symbols, const Group& group, const Subgroup& subgroup, unsigned lane,
            const SourcePosition* position)
      : GroupMemory(group), symbols_(symbols), subgroup_(subgroup), lane_(lane), position_(position) {}

  Value variable(const std::string& name) const override;
  WorkItem work_item() const override;

  /// Every variable in sight, with the members that go by their own names.
  std::vector<Entry> entries() const;
  /// Nothing if the variable has no value in this lane now.
  std::optional<Value> value_of(uint32_t variable) const;

 private:
  void add_members(const Value& holder, bool is_global, unsigned depth, std::vector<Entry>& entries) const;

  const Symbols& symbols_;
  const Subgroup& subgroup_;
  unsigned lane_;
  const SourcePosition* position_;
};

/// Throws an InputError unless code at the position can see every variable that the expression names.
void check_names(const Symbols& symbols, const Expression& expression, const SourcePosition& position);

/// Knows the program's types, except where a variable hides one.
Expression parse_at(const Symbols& symbols, std::string_view text, const SourcePosition* position);

}  // namespace lockstep::debug

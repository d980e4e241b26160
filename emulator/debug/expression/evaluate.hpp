#pragma once

#include <map>

#include "emulator/debug/expression/syntax.hpp"
#include "emulator/debug/target.hpp"

namespace lockstep::debug {

/// Where a work-item stands in its launch.
struct WorkItem {
  Size3 global_id, local_id, group_id;
  Size3 global_size, local_size, group_count, global_offset;
  uint64_t dimensions, local_linear_id;
  uint64_t lane, lanes, subgroup, subgroup_size, subgroup_count;
};

/// The work-item and the frame in which an expression has its meaning.
class Surroundings : public Memory {
 public:
  /// Throws an InputError if there is none of this name, or if it has no value.
  virtual Value variable(const std::string& name) const = 0;
  virtual WorkItem work_item() const = 0;

 protected:
  ~Surroundings() = default;
};

/// What `$` names, apart from the work-item's ids.
struct Conveniences {
  std::vector<Value> history;
  std::map<std::string, Value> variables;
};

/// Throws an InputError.
Value evaluate(const Expression& expression, const Surroundings& surroundings, Conveniences& conveniences);

/// The names in an expression that must be the program's.
std::vector<std::string> variables_in(const Expression& expression);

}  // namespace lockstep::debug

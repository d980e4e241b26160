#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "isa/module.hpp"

namespace lockstep::isa {

/// A module before linking. It imports what it only declares, by name. Its other names need not be unique.
struct Object {
  Module module;
  std::map<std::string, uint32_t> exported_functions;
  std::map<std::string, uint32_t> exported_globals;
  /// Exports that other objects may define too, even with different code. The first definition serves for
  /// all.
  std::set<std::string> shared;
  std::vector<uint32_t> kept_globals;  ///< Linked even if no root uses them.
};

/// A function or a global of one of the objects.
struct Symbol {
  size_t object;
  uint32_t index;
};

/// Gives an object that exports the name, or nothing. Asked only about names that no object exports.
using Library = std::function<std::optional<Object>(const std::string& name)>;

/// One module that holds the distinct functions `roots`, first and in that order, and whatever they use.
/// Names are made unique with a suffix. Throws an InputError if something that is used is undefined or has
/// another type than was declared, or if a name has two definitions that differ.
Module link(std::vector<Object> objects, std::span<const Symbol> roots, const Library& library = {});

}  // namespace lockstep::isa

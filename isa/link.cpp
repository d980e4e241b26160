#include "isa/link.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <limits>
#include <unordered_map>

#include "isa/error.hpp"

namespace lockstep::isa {
namespace {

bool is_defined(const Function& function) { return !function.blocks.empty(); }
bool is_defined(const Global& global) { return global.space != Space::Generic; }

bool fits(const Function& declared, const Function& defined) {
  return declared.parameters == defined.parameters && declared.results == defined.results;
}
/// An array may be declared without its length.
bool fits(const Global& declared, const Global& defined) { return declared.size <= defined.size; }

/// Whether an immediate may be an index into one of its module's tables, and so differ between copies.
bool is_numbered_by_object(Op op) {
  const ImmediateKind kind = immediate_kind(op);
  return kind == ImmediateKind::Function || kind == ImmediateKind::Global || kind == ImmediateKind::Note;
}

/// An inline function or a table in a shared header is defined by every object that includes it.
bool is_copy(const Function& a, const Function& b) {
  return fits(a, b) && a.blocks == b.blocks &&
         std::ranges::equal(a.values, b.values, [](const Instruction& x, const Instruction& y) {
           return x.op == y.op && x.type == y.type && x.operands == y.operands && x.blocks == y.blocks &&
                  (is_numbered_by_object(x.op) || x.immediate == y.immediate);
         });
}
bool is_copy(const Global& a, const Global& b) {
  return a.space == Space::Constant && b.space == Space::Constant && a.size == b.size && a.data == b.data;
}

/// What the linker knows about the functions, or about the globals.
template <class T>
struct Table {
  const char* kind;
  std::vector<T> Module::* items;
  std::map<std::string, uint32_t> Object::* exported;

  std::unordered_map<std::string, Symbol> exports;
  std::map<std::pair<size_t, uint32_t>, uint32_t> output_index;
  std::vector<Symbol> used;  ///< By their index in the output.
};

class Linker {
 public:
  Linker(std::vector<Object> objects, const Library& library) : library_(library) {
    for (Object& object : objects) add(std::move(object));
  }

  Module run(std::span<const Symbol> roots) {
    for (const Symbol root : roots) use(functions_, root);
    for (size_t object = 0; object < objects_.size(); ++object) {
      for (const uint32_t index : objects_[object].kept_globals) use(globals_, {object, index});
    }
    // Both lists grow as they are walked.
    for (size_t index = 0; index < functions_.used.size(); ++index) relink_function(functions_.used[index]);
    for (size_t index = 0; index < globals_.used.size(); ++index) {
      const Symbol symbol = globals_.used[index];
      for (Global::Relocation& relocation : at(globals_, symbol).relocations) {
        relocation.target = use(globals_, {symbol.object, relocation.target});
      }
    }
    collect(functions_);
    collect(globals_);
    return std::move(output_);
  }

 private:
  template <class T>
  T& at(const Table<T>& table, Symbol symbol) {
    return (objects_[symbol.object].module.*table.items).at(symbol.index);
  }

  void add(Object object) {
    objects_.push_back(std::move(object));
    add_source_tables(objects_.back().module);
    add_exports(functions_);
    add_exports(globals_);
  }

  /// Moves an object's frames and declarations to the output, and makes its code refer to them there.
  void add_source_tables(Module& module) {
    const uint32_t first_frame = output_.frames.size();
    const uint32_t first_variable = output_.variables.size();
    if (module.frames.empty() && module.variables.empty()) return;
    const auto renumber = [&](Location& location) {
      location.frame += location.frame != 0 ? first_frame : 0;
    };
    for (Frame& frame : module.frames) {
      renumber(frame.call);
      if (frame.call.line != 0) frame.call.file = use_file(module.files.at(frame.call.file));
      output_.frames.push_back(std::move(frame));
    }
    std::ranges::move(module.variables, std::back_inserter(output_.variables));
    for (Function& function : module.functions) {
      for (Instruction& instruction : function.values) {
        renumber(instruction.location);
        if (instruction.op != Op::Note || instruction.as<Note>().kind != Note::Variable) continue;
        instruction.immediate =
            encode(Note{.kind = Note::Variable, .number = instruction.as<Note>().number + first_variable});
      }
    }
  }

  template <class T>
  void add_exports(Table<T>& table) {
    for (const auto& [name, index] : objects_.back().*table.exported) {
      const Symbol symbol{objects_.size() - 1, index};
      const auto [first, is_new] = table.exports.try_emplace(name, symbol);
      if (is_new || objects_.back().shared.contains(name) ||
          objects_[first->second.object].shared.contains(name))
        continue;
      if (!is_copy(at(table, first->second), at(table, symbol))) {
        throw InputError(fmt::format("{} '{}' is defined more than once", table.kind, name));
      }
    }
  }

  template <class T>
  Symbol resolve(Table<T>& table, Symbol symbol) {
    const T& declared = at(table, symbol);
    if (is_defined(declared)) return symbol;
    if (!table.exports.contains(declared.name) && library_) {
      if (std::optional<Object> object = library_(declared.name)) add(std::move(*object));
    }
    const auto found = table.exports.find(declared.name);
    if (found == table.exports.end() || !is_defined(at(table, found->second))) {
      throw InputError(fmt::format("{} '{}' is used but not defined", table.kind, declared.name));
    }
    if (!fits(declared, at(table, found->second))) {
      throw InputError(fmt::format("{} '{}' is declared with one type and defined with another", table.kind,
                                   declared.name));
    }
    return found->second;
  }

  /// The index that a symbol's definition will have in the output.
  template <class T>
  uint32_t use(Table<T>& table, Symbol symbol) {
    symbol = resolve(table, symbol);
    const auto [entry, is_new] =
        table.output_index.try_emplace({symbol.object, symbol.index}, table.used.size());
    if (is_new) table.used.push_back(symbol);
    return entry->second;
  }

  uint16_t use_file(const std::string& name) {
    const auto [entry, is_new] = files_.try_emplace(name, output_.files.size());
    if (is_new) output_.files.push_back(name);
    if (entry->second > std::numeric_limits<uint16_t>::max()) {
      throw InputError("the program has more than 65536 source files");
    }
    return entry->second;
  }

  void relink_function(Symbol symbol) {
    Function& function = at(functions_, symbol);
    const std::vector<std::string>& files = objects_[symbol.object].module.files;
    std::vector<std::optional<uint16_t>> output_file(files.size());
    for (const Block& block : function.blocks) {
      for (const Value value : block) {
        Instruction& instruction = function[value];
        const Symbol named{symbol.object, static_cast<uint32_t>(instruction.immediate)};
        if (instruction.op == Op::Call) instruction.immediate = use(functions_, named);
        if (instruction.op == Op::Global) instruction.immediate = use(globals_, named);
        if (instruction.location.line == 0) continue;
        std::optional<uint16_t>& file = output_file.at(instruction.location.file);
        if (!file) file = use_file(files[instruction.location.file]);
        instruction.location.file = *file;
      }
    }
  }

  template <class T>
  void collect(const Table<T>& table) {
    std::unordered_map<std::string, unsigned> clashes;
    for (const Symbol symbol : table.used) {
      T& item = (output_.*table.items).emplace_back(std::move(at(table, symbol)));
      const std::string stem = item.name;
      while (!clashes.try_emplace(item.name, 0).second)
        item.name = fmt::format("{}.{}", stem, ++clashes[stem]);
    }
  }

  const Library& library_;
  std::deque<Object> objects_;  // References into it survive loading from the library.
  Table<Function> functions_{"function", &Module::functions, &Object::exported_functions};
  Table<Global> globals_{"variable", &Module::globals, &Object::exported_globals};
  std::unordered_map<std::string, size_t> files_;
  Module output_;
};

}  // namespace

Module link(std::vector<Object> objects, std::span<const Symbol> roots, const Library& library) {
  return Linker(std::move(objects), library).run(roots);
}

}  // namespace lockstep::isa

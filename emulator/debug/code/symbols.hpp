#pragma once

#include <deque>
#include <memory>
#include <unordered_map>

#include "emulator/debug/code/site.hpp"
#include "emulator/debug/code/sources.hpp"
#include "emulator/debug/expression/value.hpp"
#include "emulator/debug/protocol.hpp"

namespace lockstep::debug {

/// A program as the debugger knows it: its sites, its variables and its source.
class Symbols {
 public:
  struct Kernel {
    std::string name;
    std::string readable_name;
    const Site* start;  ///< Null if it has no lines.
  };
  /// Either sites, or why there are none.
  struct Found {
    std::vector<const Site*> sites;
    std::string absence;
  };

  /// `program` becomes the code to run, with the sites in it. Throws as frontend::build_program().
  Symbols(std::span<const frontend::SpirvWords> modules, Sources::Texts compiled, frontend::Program& program);

  const Site& site(uint32_t number) const { return sites_[number]; }
  const std::vector<SourceVariable>& variables() const { return info_.variables; }
  const std::vector<Kernel>& kernels() const { return kernels_; }
  const Sources& sources() const { return sources_; }
  bool has_lines() const { return has_lines_; }

  /// The sites for a breakpoint at LINE, FILE:LINE, a function or a kernel. A line with no code stands for
  /// the next in its function that has some.
  Found find(const std::string& location) const;
  /// The file and line of a location, which need have no code.
  std::optional<Sources::Line> find_line(const std::string& location) const;
  Place place(const SourcePosition* position) const;

  /// The variables that code at a position can see: those of its innermost scope first, the program's last.
  std::vector<uint32_t> variables_at(const SourcePosition& position) const;
  std::optional<uint32_t> find_variable(const std::string& name, const SourcePosition& position) const;
  const SourceType* find_type(const std::string& name) const;
  std::optional<Value> find_enumerator(const std::string& name) const;

 private:
  Found find_function(const std::string& name) const;
  Found find_code(const Sources::Line& line) const;
  std::optional<std::string> find_file(const std::string& name) const;

  frontend::DebugInfo info_;
  Sources sources_;
  std::deque<Site> sites_;
  std::vector<Kernel> kernels_;
  std::unordered_multimap<std::string, uint32_t> variables_by_name_;
  std::vector<std::string> files_;  ///< That have code, the first kernel's first.
  bool has_lines_;
};

}  // namespace lockstep::debug

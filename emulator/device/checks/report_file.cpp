#include "emulator/device/checks/report_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cctype>
#include <cstring>
#include <fstream>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>
#include <set>

#include "emulator/device/fork.hpp"
#include "emulator/device/report.hpp"
#include "isa/error.hpp"

namespace lockstep::device {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kJsonFormat = 1;

std::string text_of(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json describe_place(const auto& place) {
  return {{"file", place.file},
          {"line", place.line},
          {"column", place.column},
          {"message", place.message},
          {"source", place.source}};
}

Json describe(const Diagnostic& diagnostic) {
  Json fault = {{"kind", diagnostic.kind}, {"kernel", diagnostic.kernel}};
  fault.update(describe_place(diagnostic));
  fault["count"] = diagnostic.count;
  if (!diagnostic.work_item.empty())
    fault.update(
        {{"work_item", diagnostic.work_item}, {"subgroup", diagnostic.subgroup}, {"lane", diagnostic.lane}});
  if (!diagnostic.memory.empty())
    fault.update({{"memory", diagnostic.memory}, {"offset", diagnostic.offset}});
  Json& notes = fault["notes"] = Json::array();
  for (const DiagnosticNote& note : diagnostic.notes) notes.push_back(describe_place(note));
  return fault;
}

/// What makes two faults the same one: their kind, kernel and place, and the line of their last note. One
/// that has no place goes by its message.
std::string identity(const Json& fault) {
  const Json& notes = fault.at("notes");
  return text_of(
      {fault.at("kind"), fault.at("kernel"), fault.at("file"), fault.at("line"), fault.at("column"),
       fault.at("line") == 0 ? fault.at("message")
       : notes.empty()       ? Json()
                             : notes.back().at("line")},
      -1);
}

std::string to_uri(const std::string& path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char c : path) {
    const bool is_plain =
        (c < 0x80 && std::isalnum(c) != 0) || std::string_view("/-._~").find(c) != std::string_view::npos;
    uri += is_plain ? std::string(1, c) : fmt::format("%{:02X}", c);
  }
  return uri;
}

Json sarif_location(const Json& place) {
  if (place.at("line") == 0) return Json::object();
  Json region = {{"startLine", place.at("line")}};
  if (place.at("column") != 0) region["startColumn"] = place.at("column");
  return {
      {"physicalLocation", {{"artifactLocation", {{"uri", to_uri(place.at("file"))}}}, {"region", region}}}};
}

Json to_sarif(const Json& faults) {
  Json results = Json::array();
  std::set<std::string> kinds;
  for (const Json& fault : faults) {
    kinds.insert(fault.at("kind"));
    Json result = {{"ruleId", fault.at("kind")},
                   {"level", "error"},
                   {"message", {{"text", fault.at("message")}}},
                   {"occurrenceCount", fault.at("count")}};
    if (fault.at("line") != 0) result["locations"].push_back(sarif_location(fault));
    for (const Json& note : fault.at("notes")) {
      Json& related = result["relatedLocations"];
      related.push_back(sarif_location(note));
      related.back().update({{"id", related.size()}, {"message", {{"text", note.at("message")}}}});
    }
    for (const char* key : {"kernel", "work_item", "subgroup", "lane", "memory", "offset"}) {
      if (fault.contains(key)) result["properties"][key] = fault[key];
    }
    results.push_back(std::move(result));
  }
  Json rules = Json::array();
  for (const std::string& kind : kinds) rules.push_back({{"id", kind}});
  const Json driver = {{"name", "Lockstep"}, {"version", LOCKSTEP_VERSION}, {"rules", rules}};
  return {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
          {"version", "2.1.0"},
          {"runs", Json::array({{{"tool", {{"driver", driver}}}, {"results", results}}})}};
}

void write(const std::string& path, std::ios::openmode mode, const std::string& text) {
  std::ofstream file(path, mode);
  if (!(file << text).flush())
    throw InputError(fmt::format("cannot write the report {}: {}", path, std::strerror(errno)));
}

class Report {
 public:
  explicit Report(std::string path) : path_(std::move(path)) { save(); }

  void add(const Json& faults) {
    if (path_.ends_with(".jsonl")) {
      // One write for each, so that the lines of different processes do not mix.
      for (const Json& fault : faults) write(path_, std::ios::app, text_of(fault, -1));
      return;
    }
    const size_t known = faults_.size();
    for (const Json& fault : faults) {
      const auto [entry, is_new] = indices_.try_emplace(identity(fault), faults_.size());
      if (is_new) {
        faults_.push_back(fault);
      } else {
        Json& count = faults_[entry->second]["count"];
        count = count.get<uint64_t>() + fault.at("count").get<uint64_t>();
      }
    }
    // A kernel that faults in every launch must not rewrite the file for each.
    ++unsaved_;
    if (faults_.size() != known) save();
  }

  void flush() {
    if (unsaved_ != 0 && getpid() == process_) save();
  }

 private:
  void save() {
    unsaved_ = 0;
    if (path_.ends_with(".jsonl")) return write(path_, std::ios::app, "");
    write(path_, std::ios::trunc,
          text_of(path_.ends_with(".sarif") ? to_sarif(faults_)
                                            : Json{{"version", kJsonFormat}, {"faults", faults_}},
                  2));
  }

  std::string path_;
  Json faults_ = Json::array();
  std::map<std::string, size_t> indices_;
  size_t unsaved_ = 0;
  pid_t process_ = getpid();
};

struct Reports {
  std::mutex mutex;
  std::map<std::string, Report> by_path;
};

Reports& reports();

void flush_all() noexcept {
  if (is_stranded()) return;
  const std::lock_guard lock(reports().mutex);
  try {
    for (auto& [path, report] : reports().by_path) report.flush();
  } catch (const std::exception& error) {
    print_error(error.what());
  }
}

/// Never destroyed, since kernels may still be running while the process exits.
Reports& reports() {
  static auto* const instance = (on_exit([](int, void*) { flush_all(); }, nullptr), new Reports);
  return *instance;
}

void add(const std::string& path, const Json& faults) {
  const std::lock_guard lock(reports().mutex);
  Report& report = reports().by_path.try_emplace(path, path).first->second;
  if (!faults.empty()) report.add(faults);
}

}  // namespace

void check_report_name(const std::string& path) {
  if (!path.ends_with(".json") && !path.ends_with(".jsonl") && !path.ends_with(".sarif"))
    throw InputError(fmt::format("'{}' does not end in .json, .jsonl or .sarif", path));
}

void start_report(const std::string& path) {
  if (!path.empty()) add(path, Json::array());
}

void add_to_report(const std::string& path, std::span<const Diagnostic> diagnostics) {
  if (path.empty() || diagnostics.empty()) return;
  Json faults = Json::array();
  for (const Diagnostic& diagnostic : diagnostics) faults.push_back(describe(diagnostic));
  add(path, faults);
}

void merge_into_report(const std::string& path, const std::string& lines_path) {
  if (path.empty()) return;
  Json faults = Json::array();
  std::ifstream lines(lines_path);
  for (std::string line; std::getline(lines, line);) {
    // A process that is killed may leave half a line.
    if (Json fault = Json::parse(line, nullptr, false); fault.is_object()) faults.push_back(std::move(fault));
  }
  add(path, faults);
  flush_all();
}

}  // namespace lockstep::device

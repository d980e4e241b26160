#include "tests/kernels/case_file.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <sstream>
#include <stdexcept>

#include "emulator/device/source_file.hpp"

namespace lockstep::tests {
namespace {

const std::map<std::string, size_t> kSizes = {{"char", 1}, {"uchar", 1}, {"short", 2}, {"ushort", 2},
                                              {"half", 2}, {"int", 4},   {"uint", 4},  {"float", 4},
                                              {"long", 8}, {"ulong", 8}, {"double", 8}};

/// Gives the number of dimensions.
unsigned read_size(std::istream& words, device::Size3& size) {
  unsigned dimensions = 0;
  do {
    words >> size.at(dimensions++);
  } while (words.get() == 'x');
  return dimensions;
}

void read_directive(const std::string& line, uint32_t number, CaseFile& file) {
  std::istringstream words(line);
  std::string first;
  words >> first;
  if (line == " source only") {
    file.is_source_only = true;
  } else if (first == "run") {
    Case& added = file.cases.emplace_back();
    words >> added.kernel;
    added.range.dimensions = read_size(words, added.range.global);
    read_size(words, added.range.local.emplace(device::Size3{1, 1, 1}));
  } else if (first == "reports" || first == "fails") {
    device::Diagnostic expected{.line = number + 1, .fails_launch = first == "fails"};
    std::getline(words >> std::ws, expected.message);
    file.cases.at(file.cases.size() - 1).diagnostics.push_back(expected);
  } else {
    Case& current = file.cases.at(file.cases.size() - 1);
    std::string relation;
    std::string rest;
    if (first != "prints") words >> relation;
    std::getline(words >> std::ws, rest);
    if (first != "prints" && relation != "=" && relation != "->")
      throw std::runtime_error("not understood:" + line);
    (first == "prints" ? current.printed
     : relation == "=" ? current.values[first]
                       : current.results[first]) += rest + '\n';
  }
}

uint64_t number_bits(const std::string& number, const std::string& type) {
  if (type == "float") return std::bit_cast<uint32_t>(std::stof(number));
  if (type == "double") return std::bit_cast<uint64_t>(std::stod(number));
  return std::stoull(number, nullptr, 0);
}

}  // namespace

CaseFile read_case_file(const std::string& path) {
  CaseFile file{.text = device::read_file(path)};
  std::istringstream lines(file.text);
  uint32_t number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    line.erase(0, line.find_first_not_of(' '));
    if (line.starts_with("//>") || line.starts_with(";>"))
      read_directive(line.substr(line.find('>') + 1), number, file);
  }
  return file;
}

std::vector<uint8_t> encode_numbers(const std::string& list, std::string type) {
  std::vector<uint8_t> bytes;
  std::istringstream words(list);
  for (std::string word; words >> word;) {
    if (kSizes.contains(word)) {
      type = word;
      continue;
    }
    const size_t star = word.find('*');
    const auto number = std::bit_cast<std::array<uint8_t, 8>>(number_bits(word.substr(0, star), type));
    for (size_t count = star == std::string::npos ? 1 : std::stoul(word.substr(star + 1)); count > 0;
         --count) {
      bytes.insert(bytes.end(), number.begin(), number.begin() + kSizes.at(type));
    }
  }
  return bytes;
}

std::string decode_numbers(const std::vector<uint8_t>& bytes, const std::string& type) {
  const size_t size = kSizes.contains(type) ? kSizes.at(type) : 1;
  std::string list;
  for (size_t offset = 0; offset + size <= bytes.size(); offset += size) {
    uint64_t bits = 0;
    std::memcpy(&bits, &bytes[offset], size);
    list += type == "float"    ? fmt::format("{} ", std::bit_cast<float>(static_cast<uint32_t>(bits)))
            : type == "double" ? fmt::format("{} ", std::bit_cast<double>(bits))
            : type == "int"    ? fmt::format("{} ", static_cast<int32_t>(bits))
                               : fmt::format("{} ", bits);
  }
  return list;
}

}  // namespace lockstep::tests

#include "emulator/device/binary.hpp"

#include <zlib.h>

#include "emulator/device/error.hpp"

namespace lockstep::device {
namespace {

constexpr std::string_view kMagic = "LOCKSTEP";
constexpr uint32_t kFormatVersion = 1;
constexpr uint32_t kUniformGroups = 1;
constexpr size_t kWordSize = 4;
constexpr uint64_t kMaxModules = 1 << 16;

void check_limit(uint64_t count, uint64_t most, const char* what) {
  if (count > most) refuse(Problem::Binary, "a program binary may have {} {}, not {}", most, what, count);
}

uint32_t checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

void append_word(std::string& bytes, uint32_t word) {
  for (size_t i = 0; i < kWordSize; ++i) bytes.push_back(static_cast<char>(word >> 8 * i));
}

uint32_t take_word(std::string_view& bytes) {
  if (bytes.size() < kWordSize) refuse(Problem::Binary, "the program binary is cut short");
  uint32_t word = 0;
  for (size_t i = 0; i < kWordSize; ++i) word |= uint32_t{static_cast<uint8_t>(bytes[i])} << 8 * i;
  bytes.remove_prefix(kWordSize);
  return word;
}

}  // namespace

std::string write_binary(const Binary& binary) {
  check_limit(binary.modules.size(), kMaxModules, "modules");
  std::string body;
  append_word(body, static_cast<uint32_t>(binary.kind));
  append_word(body, binary.uniform_groups ? kUniformGroups : 0);
  append_word(body, binary.modules.size());
  for (const frontend::SpirvWords& module : binary.modules) {
    append_word(body, module.size());
    for (const uint32_t word : module) append_word(body, word);
  }
  std::string bytes(kMagic);
  append_word(bytes, kFormatVersion);
  append_word(bytes, checksum(body));
  check_limit(bytes.size() + body.size(), kMaxBinarySize, "bytes");
  return bytes + body;
}

bool is_binary(std::string_view bytes) { return bytes.starts_with(kMagic); }

Binary read_binary(std::string_view bytes) {
  if (!is_binary(bytes)) refuse(Problem::Binary, "this is not a Lockstep program binary");
  check_limit(bytes.size(), kMaxBinarySize, "bytes");
  bytes.remove_prefix(kMagic.size());
  if (const uint32_t version = take_word(bytes); version != kFormatVersion) {
    refuse(Problem::Binary, "the program binary has format {}, and this release reads format {}", version,
           kFormatVersion);
  }
  if (const uint32_t expected = take_word(bytes); expected != checksum(bytes)) {
    refuse(Problem::Binary, "the program binary is damaged: its checksum does not match");
  }

  Binary binary;
  binary.kind = Binary::Kind{take_word(bytes)};
  const uint32_t flags = take_word(bytes);
  binary.uniform_groups = flags & kUniformGroups;
  if (binary.kind < Binary::Kind::Object || binary.kind > Binary::Kind::Executable ||
      flags & ~kUniformGroups) {
    refuse(Problem::Binary, "the program binary has an unknown kind or flag");
  }
  const uint32_t module_count = take_word(bytes);
  check_limit(module_count, kMaxModules, "modules");
  binary.modules.resize(module_count);
  for (frontend::SpirvWords& module : binary.modules) {
    for (uint32_t words = take_word(bytes); words > 0; --words) module.push_back(take_word(bytes));
  }
  if (!bytes.empty()) refuse(Problem::Binary, "the program binary has bytes after its last module");
  return binary;
}

}  // namespace lockstep::device

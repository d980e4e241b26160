#include "tests/fuzz/targets.hpp"

#include <zlib.h>

#include <bit>
#include <cstring>
#include <map>

#include "emulator/cli/data/npy.hpp"
#include "emulator/cli/data/values.hpp"
#include "emulator/cli/range.hpp"
#include "emulator/device/binary.hpp"
#include "emulator/device/dispatch/print.hpp"
#include "frontend/spirv/translate.hpp"
#include "isa/error.hpp"
#include "isa/text.hpp"
#include "isa/verify.hpp"

namespace lockstep::fuzz {
namespace {

bool is_accepted(const auto& parse) {
  try {
    parse();
  } catch (const InputError&) {
    return false;
  }
  return true;
}

void shader(std::string_view bytes) {
  // The assembler is not ours.
  if (!frontend::is_spirv_binary(bytes)) throw InputError("not a binary");
  const frontend::SpirvWords words = frontend::read_spirv(bytes);
  is_accepted([&] { frontend::specialization_sizes(words); });
  frontend::build_program({&words, 1});
}

/// The validator is not shown all of a kernel's module, so the loader must be safe without it.
void kernel(std::string_view bytes) {
  is_accepted([&] {
    if (!frontend::is_spirv_binary(bytes)) return;
    const frontend::SpirvWords words = frontend::read_spirv(bytes);
    frontend::refuse_shader(words);
    frontend::spirv::translate(frontend::spirv::Module(words));
  });
  shader(bytes);
}

void binary(std::string_view given) {
  constexpr size_t kChecksumAt = 12, kBodyAt = 16;
  std::string bytes(given);
  if (bytes.size() >= kBodyAt) {
    const uint32_t checksum =
        crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data() + kBodyAt), bytes.size() - kBodyAt);
    std::memcpy(&bytes[kChecksumAt], &checksum, sizeof checksum);
  }
  ensure(device::write_binary(device::read_binary(bytes)) == bytes, "a binary is written as it was read");
}

void isa_text(std::string_view text) {
  const isa::Module module = isa::parse(text);
  const std::string printed = isa::print(module);
  if (!is_accepted([&] { isa::verify(module, isa::Form::Portable); }))
    isa::verify(module, isa::Form::Lowered);
  ensure(is_accepted([&] { isa::parse(printed); }), "a valid module is printed so that it parses");
}

void npy(std::string_view bytes) {
  const cli::Array array = cli::decode_npy(std::string(bytes));
  cli::format_array("array", array, false);
  cli::Array again;
  ensure(is_accepted([&] { again = cli::decode_npy(cli::encode_npy(array)); }) &&
             again.bytes == array.bytes && again.shape == array.shape,
         "an array is saved as it was read");
}

void print(std::string_view format) {
  constexpr uint64_t kFormat = 1, kText = 2;
  const std::vector<uint64_t> operands{
      kFormat, kText, 12, ~uint64_t{0},      std::bit_cast<uint64_t>(-1.5e300),
      kText,   4096,  0,  uint64_t{1} << 31, 7};
  const auto read_string = [&](uint64_t address) -> std::optional<std::string> {
    if (address == kFormat) return std::string(format.substr(0, format.find('\0')));
    return address == kText ? std::optional<std::string>("text") : std::nullopt;
  };
  if (!device::format_print(operands, read_string)) throw InputError("printf fails");
}

/// The text of --arg for each kind of parameter, and of the options that give a range.
void arguments(std::string_view text) {
  using enum frontend::KernelParameter::Kind;
  if (cli::names_array_file(text)) throw InputError("it names a file");
  const frontend::KernelParameter parameters[] = {
      {.kind = Scalar, .type_name = "long", .size = 8, .element = "long"},
      {.kind = Scalar, .size = 1, .element = "uchar"},
      {.kind = Aggregate, .type_name = "half3", .size = 8, .element = "half", .components = 3},
      {.kind = Aggregate, .size = 12},
      {.kind = Pointer, .type_name = "float3*", .size = 16, .element = "float", .components = 3},
      {.kind = Pointer, .size = 8, .element = "ulong"},
      {.kind = Pointer}};
  bool suits_any = false;
  for (const frontend::KernelParameter& parameter : parameters) {
    suits_any |= is_accepted([&] {
      const cli::Array array = cli::parse_value(text, {.parameter = parameter, .most_bytes = 4096});
      cli::to_device(array, parameter);
      cli::format_array("array", array, false);
    });
    suits_any |= is_accepted([&] { cli::parse_local_size(text, parameter); });
  }
  const std::string sizes(text);
  suits_any |= is_accepted([&] { cli::parse_range({.global = sizes, .local = sizes, .offset = sizes}, {}); });
  if (!suits_any) throw InputError("it suits no parameter");
}

}  // namespace

bool feed(std::string_view target, std::string_view bytes) {
  static const std::map<std::string_view, void (*)(std::string_view)> targets{
      {"kernel", kernel}, {"shader", shader}, {"binary", binary},      {"isa", isa_text},
      {"npy", npy},       {"printf", print},  {"arguments", arguments}};
  return is_accepted([&] { targets.at(target)(bytes); });
}

}  // namespace lockstep::fuzz

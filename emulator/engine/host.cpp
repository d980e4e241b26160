#include "emulator/engine/host.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <vector>

#include "isa/error.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#else
#include <sys/auxv.h>
#endif

namespace lockstep::engine {
namespace {

// In the order of Simd.
constexpr std::array<std::string_view, 3> kNames = {"baseline", "avx2", "avx512"};
constexpr std::array<std::string_view, 2> kStandIns = {"x86-64", "x86-64-v3"};

#ifdef __x86_64__
Simd widest_simd() {
  if (__builtin_cpu_supports("x86-64-v4")) return Simd::Avx512;
  return __builtin_cpu_supports("x86-64-v3") ? Simd::Avx2 : Simd::Baseline;
}

std::vector<uint64_t> feature_words() {
  constexpr std::array<std::pair<unsigned, unsigned>, 5> kLeaves = {
      {{0, 0}, {1, 0}, {7, 0}, {7, 1}, {0x80000001, 0}}};
  std::vector<uint64_t> words;
  for (const auto& [leaf, part] : kLeaves) {
    unsigned a = 0, b = 0, c = 0, d = 0;
    __get_cpuid_count(leaf, part, &a, &b, &c, &d);
    words.insert(words.end(), {a, leaf == 1 ? 0 : b, c, d});  // There, b numbers the core that we are on.
  }
  return words;
}
#else
Simd widest_simd() { return Simd::Baseline; }

std::vector<uint64_t> feature_words() { return {getauxval(AT_HWCAP), getauxval(AT_HWCAP2)}; }
#endif

Simd allowed_simd() {
  const char* name = std::getenv("LOCKSTEP_SIMD");
  if (name == nullptr || name[0] == '\0') return Simd::Avx512;
  const auto found = std::ranges::find(kNames, name);
  if (found == kNames.end())
    throw InputError(fmt::format("LOCKSTEP_SIMD: '{}' is not one of {}", name, fmt::join(kNames, ", ")));
  return Simd(found - kNames.begin());
}

}  // namespace

Simd host_simd() {
  static const Simd simd = std::min(widest_simd(), allowed_simd());
  return simd;
}

std::string host_stand_in() {
  return host_simd() == widest_simd() ? "" : std::string(kStandIns[static_cast<size_t>(host_simd())]);
}

std::string host_identity() {
  static const auto* const words = new std::vector(feature_words());  // Slow to ask in a virtual machine.
  return fmt::format("{} {:x}", kNames[static_cast<size_t>(host_simd())], fmt::join(*words, " "));
}

}  // namespace lockstep::engine

// libFuzzer's entry points. The variable FUZZ_TARGET chooses the parser.

#include <cstdint>
#include <cstdlib>
#include <random>
#include <span>

#include "tests/fuzz/targets.hpp"

namespace {

std::string_view target() {
  const char* name = std::getenv("FUZZ_TARGET");
  return name != nullptr ? name : "";
}

}  // namespace

extern "C" {

size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t capacity);

int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  lockstep::fuzz::feed(target(), {data, size});
  return 0;
}

/// Most changes to the bytes of SPIR-V only break its framing, so this changes whole words.
size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity, unsigned seed) {
  constexpr size_t kHeaderWords = 5, kIdBoundAt = 3;
  constexpr uint32_t kOpcode = 0xFFFF;
  std::minstd_rand random(seed);
  const std::span words(reinterpret_cast<uint32_t*>(data), size / sizeof(uint32_t));
  if ((target() != "kernel" && target() != "shader") || words.size() <= kHeaderWords || random() % 8 == 0)
    return LLVMFuzzerMutate(data, size, capacity);
  uint32_t& word = words[kHeaderWords + random() % (words.size() - kHeaderWords)];
  switch (random() % 5) {
    case 0: word = random() % (uint64_t{words[kIdBoundAt]} + 1); break;
    case 1: word = (word & ~kOpcode) | random() % 400; break;
    case 2: word += random() % 9 - 4; break;
    case 3: word = words[random() % words.size()]; break;
    default: word = (uint32_t{1} << random() % 32) - random() % 3;
  }
  return size;
}
}

#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>

namespace lockstep::random_kernels {

/// A seed must give the same kernel with every compiler. So this avoids the standard distributions, which
/// differ between libraries, and two rolls never stand in the arguments of one call, whose order is not
/// fixed. They may stand in a braced list.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  uint64_t bits() { return engine_(); }
  unsigned below(size_t end) { return bits() % end; }
  bool percent(unsigned chance) { return below(100) < chance; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace lockstep::random_kernels

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "emulator/device/dispatch/executable.hpp"

namespace lockstep::random_kernels {

// The settings are the LOCKSTEP_TEST_* variables of docs/random-kernels.md.
std::vector<uint64_t> seeds(uint64_t usual_count);
bool tests_jit();
bool reduces_failures();

std::shared_ptr<const frontend::Program> build(const std::string& source);

device::Workers& workers();

template <class T>
device::Argument buffer(const T* elements, size_t count) {
  return device::PointerArgument{{reinterpret_cast<uint64_t>(elements), count * sizeof(T)}};
}

template <class T>
device::Argument buffer(const std::vector<T>& elements) {
  return buffer(elements.data(), elements.size());
}

device::Argument scalar(int32_t number);

}  // namespace lockstep::random_kernels

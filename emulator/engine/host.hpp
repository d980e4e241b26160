#pragma once

#include <string>

// What both engines may use of the processor.

namespace lockstep::engine {

/// Other architectures have only the first.
enum class Simd { Baseline, Avx2, Avx512 };

/// The widest that the processor has and LOCKSTEP_SIMD allows. Throws an InputError if that is invalid.
Simd host_simd();

/// The processor to generate code for, as LLVM names it. Empty for the host itself.
std::string host_stand_in();

/// Bytes that differ between any two hosts that would get different machine code.
std::string host_identity();

}  // namespace lockstep::engine

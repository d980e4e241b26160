#pragma once

#include <algorithm>
#include <tuple>
#include <type_traits>

#include "emulator/icd/boundary.hpp"

namespace lockstep::icd {

/// Text as a template argument.
template <size_t Size>
struct Literal {
  constexpr Literal(const char (&text)[Size]) { std::copy_n(text, Size, characters); }  // NOLINT: implicit
  char characters[Size];
};

/// Refuses a call about `handle` with CL_INVALID_OPERATION, or with the code for a bad handle.
cl_int refuse_call(cl_context handle, const char* function, const char* why);
cl_int refuse_call(cl_command_queue handle, const char* function, const char* why);
cl_int refuse_call(cl_mem handle, const char* function, const char* why);
cl_int refuse_call(cl_program handle, const char* function, const char* why);
/// For anything else, there is no context to tell.
inline cl_int refuse_call(const void*, const char*, const char*) { return CL_INVALID_OPERATION; }

/// An entry point, of whatever signature its slot has, for a feature that the device lacks.
template <Literal kFunction, const char* const& kWhy, class Result, class Subject, class... Rest>
Result CL_API_CALL unsupported(Subject subject, [[maybe_unused]] Rest... rest) {
  const cl_int code = refuse_call(subject, kFunction.characters, kWhy);
  if constexpr (std::is_pointer_v<Result>) {
    // A function that returns a handle takes the place for its code last.
    if (cl_int* place = std::get<sizeof...(Rest) - 1>(std::tuple(rest...))) *place = code;
    return nullptr;
  } else {
    return code;
  }
}

}  // namespace lockstep::icd

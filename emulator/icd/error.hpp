#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

#include "emulator/icd/opencl.hpp"

namespace lockstep::icd {

class Context;

/// An invalid call: the code that the specification names for it, and why.
struct ApiError : std::runtime_error {
  ApiError(cl_int code, const std::string& message) : std::runtime_error(message), code(code) {}
  cl_int code;
};

template <class... Values>
[[noreturn]] void fail(cl_int code, fmt::format_string<Values...> message, Values&&... values) {
  throw ApiError(code, fmt::format(message, std::forward<Values>(values)...));
}

inline void require(bool condition, cl_int code, const char* complaint) {
  if (!condition) throw ApiError(code, complaint);
}

/// For a parameter that must not be null.
inline void require_pointer(const auto* pointer, const char* name) {
  if (!pointer) fail(CL_INVALID_VALUE, "{} is null", name);
}

/// For a list that may be absent, if its count is 0 too.
inline void require_list(cl_uint count, const auto* list, const char* name, cl_int code = CL_INVALID_VALUE) {
  if ((count == 0) != (list == nullptr)) {
    fail(code, "{} is {}, but its count is {}", name, list ? "given" : "null", count);
  }
}

inline void require_nonempty_list(cl_uint count, const auto* list, const char* name) {
  if (count == 0 || !list) fail(CL_INVALID_VALUE, "{} is null or empty", name);
}

inline void require_callback_for(const void* user_data, bool has_callback) {
  require(has_callback || !user_data, CL_INVALID_VALUE, "there is user data, but no callback");
}

/// The code for the exception that is being handled. Explains it to the callback of `context`, if any.
cl_int handle_exception(const char* function, const Context* context) noexcept;

/// The code for any call in a process that device::is_stranded(). Explains it the first time.
cl_int refuse_stranded_call(const char* function) noexcept;

}  // namespace lockstep::icd

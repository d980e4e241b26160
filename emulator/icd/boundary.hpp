#pragma once

#include <type_traits>

#include "emulator/device/fork.hpp"
#include "emulator/icd/objects.hpp"

// The error boundary: no exception leaves an entry point. Each api_ function unwraps the handle that the call
// is about, gives the object to `body`, and turns what either throws into a code and a message.

namespace lockstep::icd {

/// Every entry point that uses an object goes through this. `body` fills in its parameter, the object that
/// the call is about, as early as it can: that object's context hears of a failure.
template <class T, class Body>
cl_int within_boundary(const Body& body, const char* function) {
  if (device::is_stranded()) return refuse_stranded_call(function);
  const device::Activity activity;
  std::shared_ptr<T> object;
  try {
    body(object);
    return CL_SUCCESS;
  } catch (...) {
    if constexpr (std::is_same_v<T, Context>) return handle_exception(function, object.get());
    return handle_exception(function, object ? object->context.get() : nullptr);
  }
}

template <class T, class Body>
cl_int api_call(typename T::Handle handle, const Body& body, const char* function = __builtin_FUNCTION()) {
  const auto unwrap_and_call = [&](std::shared_ptr<T>& object) {
    if constexpr (std::is_same_v<T, Platform>) {
      object = handle ? unwrap<T>(handle) : Platform::get();
    } else {
      object = unwrap<T>(handle);
    }
    body(object);
  };
  return within_boundary<T>(unwrap_and_call, function);
}

/// For an entry point that returns a pointer or a handle, and its code through `code`.
template <class T, class Body>
auto api_create(typename T::Handle handle, cl_int* code, const Body& body,
                const char* function = __builtin_FUNCTION()) {
  std::invoke_result_t<Body, const std::shared_ptr<T>&> result = nullptr;
  const cl_int status =
      api_call<T>(handle, [&](const std::shared_ptr<T>& object) { result = body(object); }, function);
  if (code) *code = status;
  return result;
}

template <class T>
cl_int api_retain(typename T::Handle handle, const char* function = __builtin_FUNCTION()) {
  return api_call<T>(handle, [](const std::shared_ptr<T>& object) { object->retain(); }, function);
}

template <class T>
void release(T& object) {
  if (object.release()) return;
  throw StaleHandle(T::kInvalid, fmt::format("the {} is released more often than it was retained", T::kName),
                    object.context);
}

template <class T>
cl_int api_release(typename T::Handle handle, const char* function = __builtin_FUNCTION()) {
  return api_call<T>(handle, [](const std::shared_ptr<T>& object) { release(*object); }, function);
}

}  // namespace lockstep::icd

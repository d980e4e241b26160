#include "emulator/icd/unsupported.hpp"

#include "emulator/icd/program.hpp"

namespace lockstep::icd {
namespace {

template <class T>
cl_int refuse(typename T::Handle handle, const char* function, const char* why) {
  return api_call<T>(handle, [&](const auto&) { throw ApiError(CL_INVALID_OPERATION, why); }, function);
}

}  // namespace

cl_int refuse_call(cl_context handle, const char* function, const char* why) {
  return refuse<Context>(handle, function, why);
}

cl_int refuse_call(cl_command_queue handle, const char* function, const char* why) {
  return refuse<Queue>(handle, function, why);
}

cl_int refuse_call(cl_mem handle, const char* function, const char* why) {
  return refuse<Memory>(handle, function, why);
}

cl_int refuse_call(cl_program handle, const char* function, const char* why) {
  return refuse<Program>(handle, function, why);
}

}  // namespace lockstep::icd

#include "emulator/icd/error.hpp"

#include <atomic>
#include <cstdio>
#include <new>

#include "emulator/device/error.hpp"
#include "emulator/device/fork.hpp"
#include "emulator/device/report.hpp"
#include "emulator/icd/checks.hpp"
#include "emulator/icd/objects.hpp"

namespace lockstep::icd {
namespace {

cl_int code_for(device::Problem problem) {
  using enum device::Problem;
  switch (problem) {
    case Value: return CL_INVALID_VALUE;
    case BufferSize: return CL_INVALID_BUFFER_SIZE;
    case MissingFeature: return CL_INVALID_OPERATION;
    case PipeSize: return CL_INVALID_PIPE_SIZE;
    case Binary: return CL_INVALID_BINARY;
    case BuildOptions: return CL_INVALID_BUILD_OPTIONS;
    case Build: return CL_BUILD_PROGRAM_FAILURE;
    case KernelName: return CL_INVALID_KERNEL_NAME;
    case ArgumentIndex: return CL_INVALID_ARG_INDEX;
    case ArgumentSize: return CL_INVALID_ARG_SIZE;
    case ArgumentValue: return CL_INVALID_ARG_VALUE;
    case ArgumentMissing: return CL_INVALID_KERNEL_ARGS;
    case GlobalSize: return CL_INVALID_GLOBAL_WORK_SIZE;
    case GlobalOffset: return CL_INVALID_GLOBAL_OFFSET;
    case GroupSize: return CL_INVALID_WORK_GROUP_SIZE;
    case ItemSize: return CL_INVALID_WORK_ITEM_SIZE;
    case Resources: break;
  }
  return CL_OUT_OF_RESOURCES;
}

cl_int explain_exception(const char* function, const Context* context) {
  const auto explain = [&](cl_int code, const Context* told, const char* why,
                           bool on_standard_error = false) {
    const std::string line = fmt::format("lockstep: error: [api] {}: {}", function, why);
    if (!report_failed_call(function, code, why) && on_standard_error) device::print_error(line);
    if (told && told->listener) told->listener(line);
    return code;
  };
  try {
    throw;
  } catch (const StaleHandle& error) {
    // Unlike other invalid calls, this is never a program probing what the device can do.
    return explain(error.code, context ? context : error.context.get(), error.what(), true);
  } catch (const ApiError& error) {
    return explain(error.code, context, error.what());
  } catch (const device::Error& error) {
    return explain(code_for(error.problem), context, error.what());
  } catch (const InputError& past_a_limit) {
    return explain(CL_OUT_OF_RESOURCES, context, past_a_limit.what());
  } catch (const std::bad_alloc&) {
    return explain(CL_OUT_OF_HOST_MEMORY, context, "the host is out of memory");
  } catch (const std::exception& error) {
    return explain(CL_OUT_OF_RESOURCES, context, error.what(), true);
  }
}

}  // namespace

cl_int handle_exception(const char* function, const Context* context) noexcept {
  try {
    return explain_exception(function, context);
  } catch (...) {
    return CL_OUT_OF_HOST_MEMORY;
  }
}

cl_int refuse_stranded_call(const char* function) noexcept {
  static std::atomic_flag is_explained;
  if (!is_explained.test_and_set())
    std::fprintf(stderr, "lockstep: error: [api] %s: %s\n", function, device::kWhyStranded);
  return CL_OUT_OF_RESOURCES;
}

}  // namespace lockstep::icd

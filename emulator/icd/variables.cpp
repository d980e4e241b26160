#include "emulator/icd/variables.hpp"

#include "emulator/icd/command.hpp"
#include "emulator/icd/program.hpp"

namespace lockstep::icd {
namespace {

constexpr cl_command_type kReadVariable = 0x418E;
constexpr cl_command_type kWriteVariable = 0x418F;

/// The address of a part of a variable. It keeps the program alive.
std::shared_ptr<std::byte> locate(const Command& command, cl_program handle, const char* name, size_t offset,
                                  size_t size) {
  require_pointer(name, "the variable's name");
  const auto build = unwrap_in<Program>(command.context(), handle)->build_for(*command.queue()->device);
  require(build && build->executable, CL_INVALID_PROGRAM_EXECUTABLE,
          "the program has not been built for this device");
  const std::optional<device::Allocation> variable = build->executable->executable().find_variable(name);
  if (!variable) fail(CL_INVALID_ARG_VALUE, "the program has no variable '{}' in global memory", name);
  if (offset > variable->size || size > variable->size - offset) {
    fail(CL_INVALID_VALUE, "variable '{}' has {} bytes, and so not {} from byte {} on", name, variable->size,
         size, offset);
  }
  return {build->executable, reinterpret_cast<std::byte*>(variable->base + offset)};
}

}  // namespace

cl_int clEnqueueReadGlobalVariableINTEL(cl_command_queue queue, cl_program program, const char* name,
                                        cl_bool blocking, size_t size, size_t offset, void* target,
                                        cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return api_enqueue(queue, kReadVariable, {wait_count, wait_list, event}, [&](const Command& command) {
    require_pointer(target, "the target");
    const auto source = locate(command, program, name, offset, size);
    command.submit_transfer(blocking, copy(target, source.get(), size, device::Direction::ToHost), source);
  });
}

cl_int clEnqueueWriteGlobalVariableINTEL(cl_command_queue queue, cl_program program, const char* name,
                                         cl_bool blocking, size_t size, size_t offset, const void* source,
                                         cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return api_enqueue(queue, kWriteVariable, {wait_count, wait_list, event}, [&](const Command& command) {
    require_pointer(source, "the source");
    const auto target = locate(command, program, name, offset, size);
    command.submit_transfer(blocking, copy(target.get(), source, size, device::Direction::FromHost), target);
  });
}

}  // namespace lockstep::icd

#include "emulator/icd/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "emulator/device/error.hpp"
#include "emulator/device/float_environment.hpp"
#include "emulator/icd/query.hpp"

namespace lockstep::icd {
namespace {

std::optional<ApiError> attempt(const Program::Step& step, Build& build, const Program::Codes& codes) {
  try {
    step(build);
    build.status = CL_BUILD_SUCCESS;
    return std::nullopt;
  } catch (const std::exception& error) {
    const auto* known = dynamic_cast<const device::Error*>(&error);
    const bool bad_options = known && known->problem == device::Problem::BuildOptions;
    // The compiler's own log says "error:" already.
    const std::string_view message = error.what();
    build.log +=
        message.find("error:") == message.npos ? fmt::format("error: {}\n", message) : std::string(message);
    build.status = CL_BUILD_ERROR;
    return ApiError(bad_options ? codes.bad_options : codes.failure, build.log);
  }
}

frontend::SpirvWords read_module(std::string_view il) {
  const device::DefaultFloatEnvironment environment;
  frontend::SpirvWords module;
  try {
    module = frontend::read_spirv(il);
    frontend::check_spirv(module);
  } catch (const UnsupportedError&) {
    return module;  // Its build finds this too, and has a log to say it in.
  } catch (const InputError& malformed) {
    throw ApiError(CL_INVALID_VALUE, malformed.what());
  }
  return module;
}

std::vector<std::string> stored_binaries(const Program& program) {
  std::vector<std::string> binaries;
  for (const Build& build : program.builds()) {
    binaries.push_back(build.binary ? device::write_binary(*build.binary) : "");
  }
  return binaries;
}

Answer binary_sizes(const Program& program) {
  std::vector<size_t> sizes;
  for (const std::string& binary : stored_binaries(program)) sizes.push_back(binary.size());
  return list(sizes);
}

/// This query alone reads its answer: an array of the places where the binaries should go.
void give_binaries(const Program& program, const Reply& reply) {
  const std::vector<std::string> binaries = stored_binaries(program);
  std::vector<char*> places(binaries.size());
  const size_t size = places.size() * sizeof(char*);
  if (reply.data && reply.capacity >= size) std::memcpy(static_cast<void*>(places.data()), reply.data, size);
  reply.give(list(places));
  for (size_t i = 0; i < places.size(); ++i) {
    if (places[i]) std::ranges::copy(binaries[i], places[i]);
  }
}

Answer program_info(const Program& program, cl_program_info name) {
  const auto kernel_names = [&] { return program.executable_builds().front().executable->kernel_names(); };
  switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT: return value<cl_uint>(program.references());
    case CL_PROGRAM_CONTEXT: return handle(program.context);
    case CL_PROGRAM_NUM_DEVICES: return value<cl_uint>(program.devices().size());
    case CL_PROGRAM_DEVICES: return handles(program.devices());
    case CL_PROGRAM_SOURCE: return text(program.origin == Program::Origin::Source ? program.text : "");
    case CL_PROGRAM_IL: return {program.origin == Program::Origin::Il ? program.text : ""};
    case CL_PROGRAM_BINARY_SIZES: return binary_sizes(program);
    case CL_PROGRAM_NUM_KERNELS: return value<size_t>(kernel_names().size());
    case CL_PROGRAM_KERNEL_NAMES: return text(fmt::to_string(fmt::join(kernel_names(), ";")));
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return value<cl_bool>(CL_FALSE);
    default: unknown_query(name);
  }
}

cl_program_binary_type binary_type(const Build& build) {
  if (!build.binary) return CL_PROGRAM_BINARY_TYPE_NONE;
  switch (build.binary->kind) {
    case device::Binary::Kind::Object: return CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
    case device::Binary::Kind::Library: return CL_PROGRAM_BINARY_TYPE_LIBRARY;
    case device::Binary::Kind::Executable: break;
  }
  return CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

Answer build_info(const Build& build, cl_program_build_info name) {
  switch (name) {
    case CL_PROGRAM_BUILD_STATUS: return value<cl_build_status>(build.status);
    case CL_PROGRAM_BUILD_OPTIONS: return text(build.options);
    case CL_PROGRAM_BUILD_LOG: return text(build.log);
    case CL_PROGRAM_BINARY_TYPE: return value<cl_program_binary_type>(binary_type(build));
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
      return value<size_t>(build.executable ? build.executable->variables_size() : 0);
    default: unknown_query(name);
  }
}

}  // namespace

std::vector<Build> Program::unbuilt(const Devices& devices) {
  std::vector<Build> builds;
  for (const std::shared_ptr<Device>& device : devices) builds.push_back({device});
  return builds;
}

Devices Program::devices() const {
  const std::lock_guard lock(mutex_);
  Devices devices;
  for (const Build& build : builds_) devices.push_back(build.device);
  return devices;
}

std::vector<Build> Program::builds() const {
  const std::lock_guard lock(mutex_);
  return builds_;
}

std::optional<Build> Program::build_for(const Device& device) const {
  const std::lock_guard lock(mutex_);
  const Build* build = find_for_device(builds_, device);
  if (!build) return std::nullopt;
  while (build->status == CL_BUILD_NONE && !build->binary && build->device->parent) {
    const Build* whole = find_for_device(builds_, *build->device->parent);
    if (!whole) break;
    build = whole;
  }
  return *build;
}

std::optional<ApiError> Program::rebuild(const Devices& devices, const std::string& options,
                                         const Codes& codes, const Step& step) {
  std::vector<Build*> targets;
  std::unique_lock lock(mutex_);
  require(kernels == 0, CL_INVALID_OPERATION, "the program cannot be built again while it has kernels");
  for (const std::shared_ptr<Device>& device : devices) {
    Build* build = find_for_device(builds_, *device);
    require(build, CL_INVALID_DEVICE, "the device is not one of the program's");
    require(build->status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION,
            "the program is being built already");
    if (std::ranges::count(targets, build) == 0) targets.push_back(build);
  }
  for (Build* build : targets) build->status = CL_BUILD_IN_PROGRESS;

  std::optional<ApiError> first_failure;
  for (Build* target : targets) {
    Build build{.device = target->device, .options = options};
    if (origin == Origin::Binary) build.binary = target->binary;
    lock.unlock();
    const std::optional<ApiError> failure = attempt(step, build, codes);
    if (!first_failure) first_failure = failure;
    lock.lock();
    *target = std::move(build);
  }
  return first_failure;
}

std::vector<Build> Program::executable_builds() const {
  std::vector<Build> found = builds();
  std::erase_if(found, [](const Build& build) { return !build.executable; });
  require(!found.empty(), CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built successfully");
  return found;
}

void Program::specialize(uint32_t id, std::vector<uint8_t> bytes) {
  const std::lock_guard lock(mutex_);
  specializations_[id] = std::move(bytes);
}

frontend::Specializations Program::specializations() const {
  const std::lock_guard lock(mutex_);
  return specializations_;
}

}  // namespace lockstep::icd

using namespace lockstep::icd;
namespace device = lockstep::device;
namespace frontend = lockstep::frontend;

cl_program clCreateProgramWithSource(cl_context handle, cl_uint count, const char** strings,
                                     const size_t* lengths, cl_int* code) {
  return api_create<Context>(handle, code, [&](const auto& context) {
    require_nonempty_list(count, strings, "the list of strings");
    const auto program =
        std::make_shared<Program>(context, Program::Origin::Source, Program::unbuilt(context->devices));
    for (cl_uint i = 0; i < count; ++i) {
      require_pointer(strings[i], "a string");
      // Many programs count the terminator in a length.
      program->text.append(strings[i], strnlen(strings[i], lengths && lengths[i] ? lengths[i] : SIZE_MAX));
    }
    return publish(program);
  });
}

cl_program clCreateProgramWithIL(cl_context handle, const void* il, size_t length, cl_int* code) {
  return api_create<Context>(handle, code, [&](const auto& context) {
    require(il && length > 0, CL_INVALID_VALUE, "the IL is null or empty");
    const auto program =
        std::make_shared<Program>(context, Program::Origin::Il, Program::unbuilt(context->devices));
    const std::string_view bytes(static_cast<const char*>(il), length);
    program->module = read_module(bytes);  // Refuses one that is too large before it is copied.
    program->text = bytes;
    return publish(program);
  });
}

cl_program clCreateProgramWithBinary(cl_context handle, cl_uint num_devices, const cl_device_id* devices,
                                     const size_t* lengths, const unsigned char** binaries, cl_int* statuses,
                                     cl_int* code) {
  return api_create<Context>(handle, code, [&](const auto& context) {
    require_nonempty_list(num_devices, devices, "the list of devices");
    require(lengths && binaries, CL_INVALID_VALUE, "the list of binaries or of their lengths is null");
    std::vector<Build> builds;
    std::optional<ApiError> failure;
    for (cl_uint i = 0; i < num_devices; ++i) {
      Build& build = builds.emplace_back(Build{context->find_device(devices[i])});
      std::optional<ApiError> own;
      try {
        require(binaries[i] && lengths[i] > 0, CL_INVALID_VALUE, "a binary is null or empty");
        build.binary = std::make_shared<device::Binary>(
            device::read_binary({reinterpret_cast<const char*>(binaries[i]), lengths[i]}));
      } catch (const ApiError& error) {
        own = error;
      } catch (const device::Error& error) {
        own = ApiError(CL_INVALID_BINARY, error.what());
      }
      if (statuses) statuses[i] = own ? own->code : CL_SUCCESS;
      if (!failure) failure = own;
    }
    if (failure) throw *failure;
    return publish(std::make_shared<Program>(context, Program::Origin::Binary, std::move(builds)));
  });
}

cl_int clSetProgramSpecializationConstant(cl_program handle, cl_uint id, size_t size, const void* bytes) {
  return api_call<Program>(handle, [&](const auto& program) {
    require(program->origin == Program::Origin::Il, CL_INVALID_PROGRAM, "the program was not made from IL");
    const std::map<uint32_t, size_t> sizes = frontend::specialization_sizes(program->module);
    if (!sizes.contains(id)) fail(CL_INVALID_SPEC_ID, "the module has no specialisation constant {}", id);
    if (size != sizes.at(id))
      fail(CL_INVALID_VALUE, "the constant {} has {} bytes, not {}", id, sizes.at(id), size);
    require_pointer(bytes, "the value");
    const auto* first = static_cast<const uint8_t*>(bytes);
    program->specialize(id, {first, first + size});
  });
}

cl_int clRetainProgram(cl_program program) { return api_retain<Program>(program); }

cl_int clReleaseProgram(cl_program program) { return api_release<Program>(program); }

cl_int clGetProgramInfo(cl_program handle, cl_program_info name, size_t capacity, void* data, size_t* size) {
  if (name != CL_PROGRAM_BINARIES)
    return api_query<Program>(handle, name, {capacity, data, size}, program_info);
  return api_call<Program>(handle,
                           [&](const auto& program) { give_binaries(*program, {capacity, data, size}); });
}

cl_int clGetProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info name,
                             size_t capacity, void* data, size_t* size) {
  return api_query<Program>(handle, name, {capacity, data, size}, [&](const Program& program, cl_uint query) {
    const std::optional<Build> build = program.build_for(*unwrap<Device>(device));
    require(build.has_value(), CL_INVALID_DEVICE, "the device is not one of the program's");
    return build_info(*build, query);
  });
}

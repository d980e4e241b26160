#include <algorithm>
#include <span>

#include "emulator/device/error.hpp"
#include "emulator/icd/boundary.hpp"
#include "emulator/icd/program.hpp"

namespace lockstep::icd {
namespace {

using Kind = device::Binary::Kind;
using Notify = void(CL_CALLBACK*)(cl_program, void* user_data);

/// The parameters that building, compiling and linking share.
struct Request {
  Request(cl_uint num_devices, const cl_device_id* handles, const Devices& all, const char* options,
          Notify notify, void* user_data)
      : options(options ? options : ""), notify(notify), user_data(user_data) {
    require_list(num_devices, handles, "the list of devices");
    require_callback_for(user_data, notify);
    for (cl_device_id handle : std::span(handles, num_devices)) devices.push_back(unwrap<Device>(handle));
    if (devices.empty()) devices = all;
  }

  /// The work is done before the call returns, even if there is a callback.
  void conclude(cl_program program, const std::optional<ApiError>& failure) const {
    if (notify) notify(program, user_data);
    if (failure) throw *failure;
  }

  Devices devices;
  std::string options;
  Notify notify;
  void* user_data;
};

/// The program's source, IL or given binary, as a binary for the device of `build`.
device::Binary translate(const Program& program, Build& build, std::vector<frontend::Header> headers = {}) {
  if (program.origin == Program::Origin::Source) {
    device::Compilation result =
        device::compile(build.device->description(),
                        {.source = program.text, .options = build.options, .headers = std::move(headers)});
    build.log = std::move(result.log);
    return std::move(result.binary);
  }
  device::Binary binary{Kind::Object};
  if (program.origin == Program::Origin::Il) {
    binary.modules.push_back(frontend::specialize(program.module, program.specializations()));
  } else {
    binary = *build.binary;
  }
  binary.uniform_groups |= device::asks_for_uniform_groups(build.options);
  return binary;
}

void make_executable(Build& build, device::Binary binary) {
  for (const frontend::SpirvWords& module : binary.modules) frontend::refuse_shader(module);
  binary.kind = Kind::Executable;
  build.executable = std::make_shared<device::Program>(build.device->description(), binary);
  build.binary = std::make_shared<device::Binary>(std::move(binary));
}

/// Whether the options ask for a library. The others only allow what we have no use for.
bool parse_link_options(const std::string& options) {
  constexpr std::string_view kHints[] = {"-cl-denorms-are-zero", "-cl-no-signed-zeros",
                                         "-cl-no-signed-zeroes", "-cl-unsafe-math-optimizations",
                                         "-cl-finite-math-only", "-cl-fast-relaxed-math",
                                         "-cl-no-subgroup-ifp"};
  bool library = false;
  bool link_options = false;
  for (const std::string& option : device::split_options(options)) {
    if (option == "-create-library") {
      library = true;
    } else if (option == "-enable-link-options") {
      link_options = true;
    } else if (std::ranges::count(kHints, option) == 0) {
      fail(CL_INVALID_LINKER_OPTIONS, "unknown link option '{}'", option);
    }
  }
  require(library || !link_options, CL_INVALID_LINKER_OPTIONS, "-enable-link-options needs -create-library");
  return library;
}

/// What `inputs` offer for linking on `device`: each has an object or library, or none has.
std::vector<device::Binary> link_inputs(std::span<const std::shared_ptr<Program>> inputs,
                                        const Device& device) {
  std::vector<device::Binary> parts;
  for (const std::shared_ptr<Program>& input : inputs) {
    const std::optional<Build> build = input->build_for(device);
    if (!build) continue;
    require(build->status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION, "an input is still being compiled");
    if (build->binary && build->binary->kind != Kind::Executable) parts.push_back(*build->binary);
  }
  require(parts.empty() || parts.size() == inputs.size(), CL_INVALID_OPERATION,
          "only some of the inputs are compiled objects or libraries for one of the devices");
  return parts;
}

}  // namespace
}  // namespace lockstep::icd

using namespace lockstep::icd;
namespace device = lockstep::device;

cl_int clBuildProgram(cl_program handle, cl_uint num_devices, const cl_device_id* devices,
                      const char* options, Notify notify, void* user_data) {
  return api_call<Program>(handle, [&](const auto& program) {
    const Request request(num_devices, devices, program->devices(), options, notify, user_data);
    require(program->origin != Program::Origin::Link, CL_INVALID_OPERATION,
            "a linked program cannot be built");
    require(program->origin != Program::Origin::BuiltIn, CL_INVALID_OPERATION,
            "a program of built-in kernels is ready as it is, and cannot be built");
    const auto step = [&](Build& build) { make_executable(build, translate(*program, build)); };
    request.conclude(handle, program->rebuild(request.devices, request.options,
                                              {CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE}, step));
  });
}

cl_int clCompileProgram(cl_program handle, cl_uint num_devices, const cl_device_id* devices,
                        const char* options, cl_uint num_headers, const cl_program* header_programs,
                        const char** header_names, Notify notify, void* user_data) {
  return api_call<Program>(handle, [&](const auto& program) {
    const Request request(num_devices, devices, program->devices(), options, notify, user_data);
    require_list(num_headers, header_programs, "the list of headers");
    require_list(num_headers, header_names, "the list of header names");
    require(program->origin == Program::Origin::Source || program->origin == Program::Origin::Il,
            CL_INVALID_OPERATION, "the program has no source or IL to compile");
    std::vector<lockstep::frontend::Header> headers;
    for (cl_uint i = 0; i < num_headers; ++i) {
      const std::shared_ptr<Program> header = unwrap<Program>(header_programs[i]);
      require(header->origin == Program::Origin::Source, CL_INVALID_OPERATION, "a header has no source");
      require_pointer(header_names[i], "the name of a header");
      headers.push_back({header_names[i], header->text});
    }
    const auto step = [&](Build& build) {
      build.binary = std::make_shared<device::Binary>(translate(*program, build, headers));
    };
    request.conclude(handle,
                     program->rebuild(request.devices, request.options,
                                      {CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE}, step));
  });
}

cl_program clLinkProgram(cl_context handle, cl_uint num_devices, const cl_device_id* devices,
                         const char* options, cl_uint num_inputs, const cl_program* input_handles,
                         Notify notify, void* user_data, cl_int* code) {
  // A failed link still gives a program, for its log.
  cl_program result = nullptr;
  const cl_int status = api_call<Context>(handle, [&](const auto& context) {
    const Request request(num_devices, devices, context->devices, options, notify, user_data);
    require_nonempty_list(num_inputs, input_handles, "the list of inputs");
    std::vector<std::shared_ptr<Program>> inputs;
    for (cl_program input : std::span(input_handles, num_inputs)) inputs.push_back(unwrap<Program>(input));
    const bool library = parse_link_options(request.options);

    Devices linkable;
    for (const std::shared_ptr<Device>& device : request.devices) {
      context->find_device(handle_of(device));
      if (!link_inputs(inputs, *device).empty()) linkable.push_back(device);
    }
    require(!linkable.empty(), CL_INVALID_OPERATION, "the inputs are not compiled objects or libraries");

    const auto step = [&](Build& build) {
      device::Binary whole = device::combine(link_inputs(inputs, *build.device), Kind::Library);
      if (!library) return make_executable(build, std::move(whole));
      build.binary = std::make_shared<device::Binary>(std::move(whole));
    };
    const auto program =
        std::make_shared<Program>(context, Program::Origin::Link, Program::unbuilt(request.devices));
    const std::optional<ApiError> failure = program->rebuild(
        linkable, request.options, {CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE}, step);
    result = publish(program);
    request.conclude(result, failure);
  });
  if (code) *code = status;
  return result;
}

#include "emulator/icd/kernel.hpp"

#include <algorithm>
#include <cstring>

#include "emulator/device/job.hpp"
#include "emulator/icd/command.hpp"

namespace lockstep::icd {
namespace {

using Parameter = frontend::KernelParameter;

bool same_parameters(const frontend::Kernel& a, const frontend::Kernel& b) {
  return std::ranges::equal(a.parameters, b.parameters, [](const Parameter& x, const Parameter& y) {
    return x.kind == y.kind && x.space == y.space && x.size == y.size && x.element == y.element &&
           x.access == y.access && x.image == y.image;
  });
}

bool has_kernel(const Build& build, std::string_view name) {
  return std::ranges::count(build.executable->kernels(), name, &frontend::Kernel::name) > 0;
}

std::vector<Kernel::Variant> find_variants(const Program& program, std::string_view name) {
  const std::vector<Build> builds = program.executable_builds();
  const size_t present =
      std::ranges::count_if(builds, [&](const Build& build) { return has_kernel(build, name); });
  if (present > 0 && present < builds.size()) {
    fail(CL_INVALID_KERNEL_DEFINITION, "kernel {} was built for only some of the program's devices", name);
  }
  std::vector<Kernel::Variant> variants;
  for (const Build& build : builds) {
    variants.push_back({build.device, {build.executable, name}});
    if (!same_parameters(variants.back().core.signature(), variants.front().core.signature())) {
      fail(CL_INVALID_KERNEL_DEFINITION, "the parameters of kernel {} differ between devices", name);
    }
  }
  return variants;
}

/// Null if `bytes` is.
template <class T>
typename T::Handle read_handle(const Kernel& kernel, cl_uint index, size_t size, const void* bytes) {
  if (size != sizeof(void*)) {
    fail(CL_INVALID_ARG_SIZE, "{} takes a {} of {} bytes, not {} bytes", kernel.arguments.name_of(index),
         T::kName, sizeof(void*), size);
  }
  typename T::Handle handle = nullptr;
  if (bytes) std::memcpy(static_cast<void*>(&handle), bytes, size);
  return handle;
}

template <class T>
std::shared_ptr<T> unwrap_argument(const Kernel& kernel, typename T::Handle handle) {
  std::shared_ptr<T> object = unwrap<T>(handle);
  if (object->context != kernel.context) fail(T::kInvalid, "the {} belongs to another context", T::kName);
  return object;
}

void set_image(device::Arguments& arguments, cl_uint index, const Memory& memory) {
  const Parameter::Access access = arguments.parameter(index).access;
  if ((access == Parameter::Access::ReadOnly && memory.flags & CL_MEM_WRITE_ONLY) ||
      (access == Parameter::Access::WriteOnly && memory.flags & CL_MEM_READ_ONLY)) {
    fail(CL_INVALID_ARG_VALUE, "the image's flags forbid the access that {} declares",
         arguments.name_of(index));
  }
  if (access != Parameter::Access::ReadOnly && memory.image && !memory.image->format.is_writable_by_kernels())
    fail(CL_INVALID_ARG_VALUE, "{} must be read-only to take an sRGB image", arguments.name_of(index));
  arguments.set_image(index, memory.as_image());
}

void set_argument(Kernel& kernel, cl_uint index, size_t size, const void* bytes) {
  device::Arguments& arguments = kernel.arguments;
  const Parameter& parameter = arguments.parameter(index);
  if (parameter.image && !bytes)
    fail(CL_INVALID_ARG_VALUE, "the value of {} is null", arguments.name_of(index));
  if (parameter.is_sampler) {
    cl_sampler handle = read_handle<Sampler>(kernel, index, size, bytes);
    return arguments.set_sampler(index, unwrap_argument<Sampler>(kernel, handle)->bits);
  }
  if (parameter.kind != Parameter::Kind::Pointer) return arguments.set_value(index, bytes, size);
  if (parameter.space == isa::Space::Local) {
    if (bytes)
      fail(CL_INVALID_ARG_VALUE, "{} takes local memory, so its value must be null",
           arguments.name_of(index));
    return arguments.set_local(index, size);
  }
  cl_mem handle = read_handle<Memory>(kernel, index, size, bytes);
  if (!handle && !parameter.image) return arguments.set_buffer(index, nullptr);
  const std::shared_ptr<Memory> memory = unwrap_argument<Memory>(kernel, handle);
  if (parameter.image || memory->image) return set_image(arguments, index, *memory);
  if (memory->pipe) return arguments.set_pipe(index, *memory->pipe);
  // In shared virtual memory a pointer is an address, and may be taken from one sub-buffer into the next.
  const Memory& extent = memory->parent && memory->uses_svm() ? *memory->parent : *memory;
  arguments.set_buffer(index, extent.core, memory->core->data() - extent.core->data());
}

device::Range to_range(cl_uint dimensions, const size_t* offset, const size_t* global, const size_t* local) {
  if (dimensions < 1 || dimensions > 3) {
    fail(CL_INVALID_WORK_DIMENSION, "a range has 1, 2 or 3 dimensions, not {}", dimensions);
  }
  device::Range range{.dimensions = dimensions};
  if (local) range.local = {1, 1, 1};
  for (cl_uint axis = 0; axis < dimensions; ++axis) {
    range.global[axis] = global ? global[axis] : 0;
    if (offset) range.offset[axis] = offset[axis];
    if (local) (*range.local)[axis] = local[axis];
  }
  return range;
}

void submit_kernel(const Command& command, cl_kernel handle, const device::Range& range) {
  const std::shared_ptr<Kernel> kernel = unwrap_in<Kernel>(command.context(), handle);
  const Kernel::Variant& variant =
      kernel->variant_for(*command.queue()->device, CL_INVALID_PROGRAM_EXECUTABLE);
  std::unique_lock lock(kernel->mutex);
  device::Job job(command.device(), variant.core, kernel->arguments, range);
  for (const auto& [setting, indirect] : kernel->indirect) {
    for (const std::weak_ptr<device::Buffer>& buffer : indirect.buffers) job.keep_alive(buffer.lock());
    if (indirect.system) job.open_system_memory();
    if (indirect.system_in_structs) job.heed_pointers_in_structs();
  }
  lock.unlock();
  const device::Queue::Order order{.at_once = job.is_brief()};
  command.submit([job = std::move(job),
                  queue = command.queue()] { return job.run_as_command(queue->context->listener); },
                 false, order);
}

}  // namespace

Kernel::Kernel(const std::shared_ptr<Program>& program, std::string_view name)
    : Kernel(program, find_variants(*program, name)) {}

Kernel::Kernel(const std::shared_ptr<Program>& program, std::vector<Variant> built)
    : Object(program->context),
      program(program),
      variants(std::move(built)),
      arguments(variants.front().core) {
  ++program->kernels;
}

Kernel::~Kernel() { --program->kernels; }

const Kernel::Variant& Kernel::variant_for(const Device& device, cl_int code) const {
  const Variant* variant = find_for_device(variants, device);
  require(variant, code, "the kernel's program has not been built for this device");
  return *variant;
}

}  // namespace lockstep::icd

using namespace lockstep::icd;
namespace device = lockstep::device;

cl_kernel clCreateKernel(cl_program handle, const char* name, cl_int* code) {
  return api_create<Program>(handle, code, [&](const auto& program) {
    require_pointer(name, "the kernel's name");
    return publish(std::make_shared<Kernel>(program, name));
  });
}

cl_int clCreateKernelsInProgram(cl_program handle, cl_uint capacity, cl_kernel* handles, cl_uint* count) {
  return api_call<Program>(handle, [&](const auto& program) {
    std::vector<std::shared_ptr<Kernel>> kernels;
    for (const std::string& name : program->executable_builds().front().executable->kernel_names()) {
      try {
        kernels.push_back(std::make_shared<Kernel>(program, name));
      } catch (const ApiError& error) {
        if (error.code != CL_INVALID_KERNEL_DEFINITION) throw;  // The specification leaves such kernels out.
      }
    }
    if (handles && capacity < kernels.size()) {
      fail(CL_INVALID_VALUE, "the program has {} kernels, and there is room for {}", kernels.size(),
           capacity);
    }
    if (handles) std::ranges::transform(kernels, handles, publish<Kernel>);
    if (count) *count = kernels.size();
  });
}

cl_kernel clCloneKernel(cl_kernel handle, cl_int* code) {
  return api_create<Kernel>(handle, code, [](const auto& original) {
    // Not by name: a build that was under way when the original was made may have changed its parameters.
    const auto clone = std::make_shared<Kernel>(original->program, original->variants);
    const std::lock_guard lock(original->mutex);
    clone->arguments = original->arguments;
    clone->indirect = original->indirect;
    return publish(clone);
  });
}

cl_int clRetainKernel(cl_kernel kernel) { return api_retain<Kernel>(kernel); }

cl_int clReleaseKernel(cl_kernel kernel) { return api_release<Kernel>(kernel); }

cl_int clSetKernelArg(cl_kernel handle, cl_uint index, size_t size, const void* bytes) {
  return api_call<Kernel>(handle, [&](const auto& kernel) {
    const std::lock_guard lock(kernel->mutex);
    set_argument(*kernel, index, size, bytes);
  });
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return api_enqueue(queue, CL_COMMAND_NDRANGE_KERNEL, {wait_count, wait_list, event},
                     [&](const Command& command) {
                       submit_kernel(command, kernel, to_range(dimensions, offset, global, local));
                     });
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event* wait_list,
                     cl_event* event) {
  return api_enqueue(queue, CL_COMMAND_TASK, {wait_count, wait_list, event}, [&](const Command& command) {
    submit_kernel(command, kernel, {.local = device::Size3{1, 1, 1}});
  });
}

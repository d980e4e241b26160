#include "emulator/icd/memory.hpp"

#include <bit>

#include "emulator/device/transfer.hpp"
#include "emulator/icd/checks.hpp"
#include "emulator/icd/image.hpp"
#include "emulator/icd/query.hpp"

namespace lockstep::icd {
namespace {

constexpr cl_mem_flags kKernelAccess = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags kHostAccess = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags kPlacement = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

void check_flags(cl_mem_flags flags, cl_mem_flags allowed) {
  if (flags & ~allowed || std::popcount(flags & kKernelAccess) > 1 ||
      std::popcount(flags & kHostAccess) > 1 ||
      (flags & CL_MEM_USE_HOST_PTR && (flags & kPlacement) != CL_MEM_USE_HOST_PTR)) {
    fail(CL_INVALID_VALUE, "the memory flags {:#x} are unknown or exclude each other", flags);
  }
}

std::shared_ptr<device::Buffer> use_host_memory(Context& context, void* host, size_t size) {
  const std::shared_ptr<device::Buffer> shared = context.shared_memory.find(host).buffer;
  if (!shared) return device::Buffer::borrow(context.memory_limits(), host, size);
  const size_t offset = static_cast<std::byte*>(host) - shared->data();
  require(size <= shared->size() - offset, CL_INVALID_BUFFER_SIZE,
          "the buffer is larger than the SVM allocation under it");
  return device::Buffer::slice(shared, offset, size);
}

std::shared_ptr<Memory> make_buffer(const std::shared_ptr<Context>& context, cl_mem_flags flags, size_t size,
                                    void* host) {
  check_memory_flags(flags);
  check_host_pointer(flags, host);
  auto memory = std::make_shared<Memory>(context);
  memory->flags = flags == 0 ? CL_MEM_READ_WRITE : flags;
  memory->core = make_storage(*context, flags, size, host);
  memory->core->permission = permission_in(flags);
  if (!(flags & CL_MEM_USE_HOST_PTR)) track_contents(*memory->core);
  if (flags & CL_MEM_COPY_HOST_PTR) {
    device::copy_bytes(context->devices.front()->core->workers(), memory->core->data(), host, size);
  }
  return memory;
}

Answer memory_info(const Memory& memory, cl_mem_info name) {
  switch (name) {
    case CL_MEM_TYPE:
      if (memory.image) return value<cl_mem_object_type>(object_type(memory.image->type));
      return value<cl_mem_object_type>(memory.pipe ? CL_MEM_OBJECT_PIPE : CL_MEM_OBJECT_BUFFER);
    case CL_MEM_FLAGS: return value<cl_mem_flags>(memory.flags);
    case CL_MEM_SIZE: return value<size_t>(memory.core->size());
    case CL_MEM_HOST_PTR:
      return value<void*>(memory.flags & CL_MEM_USE_HOST_PTR ? memory.core->data() : nullptr);
    case CL_MEM_MAP_COUNT: return value<cl_uint>(memory.mapping_count());
    case CL_MEM_REFERENCE_COUNT: return value<cl_uint>(memory.references());
    case CL_MEM_CONTEXT: return handle(memory.context);
    case CL_MEM_ASSOCIATED_MEMOBJECT: return handle(memory.parent);
    case CL_MEM_OFFSET:
      return value<size_t>(memory.parent ? memory.core->data() - memory.parent->core->data() : 0);
    case CL_MEM_USES_SVM_POINTER: return value<cl_bool>(memory.uses_svm());
    case CL_MEM_PROPERTIES: return list(memory.properties);
    default: unknown_query(name);
  }
}

}  // namespace

void check_memory_flags(cl_mem_flags flags) { check_flags(flags, kKernelAccess | kHostAccess | kPlacement); }

void check_host_pointer(cl_mem_flags flags, const void* host) {
  require((host != nullptr) == ((flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0),
          CL_INVALID_HOST_PTR,
          "a host pointer goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and only with them");
}

cl_mem_flags inherit_flags(cl_mem_flags flags, cl_mem_flags parent) {
  check_flags(flags, kKernelAccess | kHostAccess);
  if (!(flags & kKernelAccess)) flags |= parent & kKernelAccess;
  if (!(flags & kHostAccess)) flags |= parent & kHostAccess;
  const cl_mem_flags kernel_limits = parent & (CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY);
  const cl_mem_flags host_limits = flags & CL_MEM_HOST_NO_ACCESS ? 0 : parent & kHostAccess;
  require(((kernel_limits | host_limits) & ~flags) == 0, CL_INVALID_VALUE,
          "a memory object cannot allow an access that its parent forbids");
  return flags | (parent & kPlacement);
}

std::shared_ptr<device::Buffer> make_storage(Context& context, cl_mem_flags flags, size_t size, void* host) {
  try {
    return flags & CL_MEM_USE_HOST_PTR ? use_host_memory(context, host, size)
                                       : device::Buffer::allocate(context.memory_limits(), size);
  } catch (const std::bad_alloc&) {
    fail(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the host has no room for {} bytes", size);
  }
}

std::vector<cl_mem_properties> memory_properties(const cl_mem_properties* properties) {
  if (properties && *properties != 0)
    fail(CL_INVALID_PROPERTY, "there is no memory property {:#x}", *properties);
  return copy_properties(properties, CL_INVALID_PROPERTY);
}

void Memory::check_is_buffer() const {
  require(!pipe, CL_INVALID_MEM_OBJECT, "the memory object is a pipe, not a buffer");
  require(!image, CL_INVALID_MEM_OBJECT, "the memory object is an image, not a buffer");
}

const device::Image& Memory::as_image() const {
  if (!image) fail(CL_INVALID_MEM_OBJECT, "the memory object is not an image");
  return *image;
}

void Memory::check_host_may_read() const {
  require(!(flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)), CL_INVALID_OPERATION,
          "the buffer's flags forbid the host to read it");
}

void Memory::check_host_may_write() const {
  require(!(flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)), CL_INVALID_OPERATION,
          "the buffer's flags forbid the host to write it");
}

void Memory::check_host_may_map(cl_map_flags access) const {
  if (access & CL_MAP_READ) check_host_may_read();
  if (access & ~CL_MAP_READ) check_host_may_write();
}

void Memory::add_mapping(void* address) {
  const std::lock_guard lock(mutex_);
  mappings_.insert(address);
}

void Memory::remove_mapping(void* address) {
  const std::lock_guard lock(mutex_);
  if (!mappings_.extract(address)) fail(CL_INVALID_VALUE, "the buffer is not mapped at {}", address);
}

cl_uint Memory::mapping_count() const {
  const std::lock_guard lock(mutex_);
  return mappings_.size();
}

}  // namespace lockstep::icd

using namespace lockstep::icd;
namespace device = lockstep::device;

cl_mem clCreateBuffer(cl_context handle, cl_mem_flags flags, size_t size, void* host, cl_int* code) {
  return api_create<Context>(
      handle, code, [&](const auto& context) { return publish(make_buffer(context, flags, size, host)); });
}

cl_mem clCreateBufferWithProperties(cl_context handle, const cl_mem_properties* properties,
                                    cl_mem_flags flags, size_t size, void* host, cl_int* code) {
  return api_create<Context>(handle, code, [&](const auto& context) {
    std::vector<cl_mem_properties> checked = memory_properties(properties);
    const std::shared_ptr<Memory> memory = make_buffer(context, flags, size, host);
    memory->properties = std::move(checked);
    return publish(memory);
  });
}

cl_mem clCreateSubBuffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type, const void* info,
                         cl_int* code) {
  return api_create<Memory>(handle, code, [&](const auto& parent) {
    parent->check_is_buffer();
    require(!parent->parent, CL_INVALID_MEM_OBJECT, "a sub-buffer cannot have sub-buffers");
    require(type == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE,
            "the type must be CL_BUFFER_CREATE_TYPE_REGION");
    require_pointer(info, "the region");
    const auto [origin, size] = *static_cast<const cl_buffer_region*>(info);
    const auto memory = std::make_shared<Memory>(parent->context);
    memory->flags = inherit_flags(flags, parent->flags);
    memory->parent = parent;
    memory->core = device::Buffer::slice(parent->core, origin, size);
    memory->core->permission = permission_in(memory->flags);
    if (origin % device::kBufferAlignment != 0) {
      fail(CL_MISALIGNED_SUB_BUFFER_OFFSET, "the origin {} is not a multiple of {}", origin,
           device::kBufferAlignment);
    }
    return publish(memory);
  });
}

cl_int clRetainMemObject(cl_mem memory) { return api_retain<Memory>(memory); }

cl_int clReleaseMemObject(cl_mem memory) { return api_release<Memory>(memory); }

cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info name, size_t capacity, void* data, size_t* size) {
  return api_query<Memory>(memory, name, {capacity, data, size}, memory_info);
}

cl_int clSetMemObjectDestructorCallback(cl_mem handle, void(CL_CALLBACK* notify)(cl_mem, void*),
                                        void* user_data) {
  return api_call<Memory>(handle, [&](const auto& memory) {
    require(notify, CL_INVALID_VALUE, "the callback is null");
    // Holding the context puts its own callbacks after this one.
    memory->core->on_destruction([=, context = memory->context] { notify(handle, user_data); });
  });
}

#include <algorithm>

#include "emulator/icd/query.hpp"

namespace lockstep::icd {
namespace {

using Notify = void(CL_CALLBACK*)(const char* message, const void*, size_t, void* user_data);

std::vector<cl_context_properties> checked_properties(const cl_context_properties* given) {
  std::vector<cl_context_properties> properties = copy_properties(given, CL_INVALID_PROPERTY);
  for (size_t i = 0; i + 1 < properties.size(); i += 2) {
    const cl_context_properties setting = properties[i + 1];
    if (properties[i] == CL_CONTEXT_PLATFORM) {
      unwrap<Platform>(reinterpret_cast<cl_platform_id>(setting));
    } else if (properties[i] != CL_CONTEXT_INTEROP_USER_SYNC || (setting != CL_TRUE && setting != CL_FALSE)) {
      fail(CL_INVALID_PROPERTY, "the context property {:#x} or its value is not supported", properties[i]);
    }
  }
  return properties;
}

/// `choose` gives the devices. The callback already hears why the context cannot be made.
template <class Choose>
cl_context create_context(const cl_context_properties* properties, Notify notify, void* user_data,
                          cl_int* code, const Choose& choose, const char* function = __builtin_FUNCTION()) {
  cl_context result = nullptr;
  const auto create = [&](std::shared_ptr<Context>& context) {
    context = std::make_shared<Context>();
    if (notify)
      context->listener = [=](const std::string& line) { notify(line.c_str(), nullptr, 0, user_data); };
    context->properties = checked_properties(properties);
    require_callback_for(user_data, notify);
    context->devices = choose();
    result = publish(context);
  };
  const cl_int status = within_boundary<Context>(create, function);
  if (code) *code = status;
  return result;
}

Answer context_info(const Context& context, cl_context_info name) {
  switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT: return value<cl_uint>(context.references());
    case CL_CONTEXT_NUM_DEVICES: return value<cl_uint>(context.devices.size());
    case CL_CONTEXT_DEVICES: return handles(context.devices);
    case CL_CONTEXT_PROPERTIES: return list(context.properties);
    default: unknown_query(name);
  }
}

}  // namespace

Context::~Context() {
  std::for_each(callbacks_.rbegin(), callbacks_.rend(), [](const auto& callback) { callback(); });
}

std::shared_ptr<Device> Context::find_device(cl_device_id handle) const {
  std::shared_ptr<Device> device = unwrap<Device>(handle);
  require(std::ranges::any_of(devices, [&](const auto& own) { return device->is_part_of(*own); }),
          CL_INVALID_DEVICE, "the device is not in the context");
  return device;
}

const device::Description& Context::memory_limits() const {
  return (*std::ranges::max_element(devices, {},
                                    [](const auto& device) { return device->description().max_allocation; }))
      ->description();
}

void Context::on_destruction(std::function<void()> callback) {
  const std::lock_guard lock(mutex_);
  callbacks_.push_back(std::move(callback));
}

void Context::add_queue(const std::shared_ptr<Queue>& queue) {
  const std::lock_guard lock(mutex_);
  std::erase_if(queues_, [](const std::weak_ptr<Queue>& other) { return other.expired(); });
  queues_.push_back(queue);
}

void Context::finish_queues() {
  std::unique_lock lock(mutex_);
  const std::vector<std::weak_ptr<Queue>> queues = queues_;
  lock.unlock();
  for (const std::weak_ptr<Queue>& entry : queues) {
    if (const std::shared_ptr<Queue> queue = entry.lock()) queue->core.finish();
  }
}

}  // namespace lockstep::icd

using namespace lockstep::icd;

cl_context clCreateContext(const cl_context_properties* properties, cl_uint num_devices,
                           const cl_device_id* handles, Notify notify, void* user_data, cl_int* code) {
  return create_context(properties, notify, user_data, code, [&] {
    require_nonempty_list(num_devices, handles, "the list of devices");
    Devices devices;
    for (cl_device_id handle : std::span(handles, num_devices)) {
      const std::shared_ptr<Device> device = unwrap<Device>(handle);
      if (std::ranges::count(devices, device) == 0) devices.push_back(device);
    }
    return devices;
  });
}

cl_context clCreateContextFromType(const cl_context_properties* properties, cl_device_type type,
                                   Notify notify, void* user_data, cl_int* code) {
  return create_context(properties, notify, user_data, code,
                        [&] { return Platform::get()->devices_of_type(type); });
}

cl_int clRetainContext(cl_context context) { return api_retain<Context>(context); }

cl_int clReleaseContext(cl_context context) { return api_release<Context>(context); }

cl_int clGetContextInfo(cl_context context, cl_context_info name, size_t capacity, void* data, size_t* size) {
  return api_query<Context>(context, name, {capacity, data, size}, context_info);
}

cl_int clSetContextDestructorCallback(cl_context handle, void(CL_CALLBACK* notify)(cl_context, void*),
                                      void* user_data) {
  return api_call<Context>(handle, [&](const auto& context) {
    require(notify, CL_INVALID_VALUE, "the callback is null");
    context->on_destruction([=] { notify(handle, user_data); });
  });
}

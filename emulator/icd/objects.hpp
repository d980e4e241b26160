#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "emulator/device/buffer.hpp"
#include "emulator/device/device.hpp"
#include "emulator/device/image.hpp"
#include "emulator/device/pipe.hpp"
#include "emulator/device/queue/queue.hpp"
#include "emulator/device/report.hpp"
#include "emulator/icd/handle.hpp"
#include "emulator/icd/shared_memory.hpp"

// The objects behind OpenCL's handles, programs and kernels aside: each is a class of the device layer and
// what the API must remember about it. A field that can change after the object is published has a mutex.

namespace lockstep::icd {

struct Device final : Object {
  using Handle = cl_device_id;
  static constexpr cl_int kInvalid = CL_INVALID_DEVICE;
  static constexpr const char* kName = "device";

  const device::Description& description() const { return core->description(); }
  cl_device_type type() const;
  /// Whether this is `other`, or was partitioned from it.
  bool is_part_of(const Device& other) const;

  std::shared_ptr<device::Device> core;
  std::shared_ptr<Device> parent;
  std::vector<cl_device_partition_property> partition;
};

using Devices = std::vector<std::shared_ptr<Device>>;

struct Platform final : Object {
  using Handle = cl_platform_id;
  static constexpr cl_int kInvalid = CL_INVALID_PLATFORM;
  static constexpr const char* kName = "platform";
  static constexpr const char* kProfile = "FULL_PROFILE";
  static constexpr const char* kVersion = "OpenCL 3.0 Lockstep " LOCKSTEP_VERSION;

  /// Reads the settings on the first call. If they are bad, it says so and has no devices.
  static const std::shared_ptr<Platform>& get();

  /// Throws unless `type` is valid and some device has it.
  Devices devices_of_type(cl_device_type type) const;

  Devices devices;
};

struct Queue;

class Context final : public Object {
 public:
  using Handle = cl_context;
  static constexpr cl_int kInvalid = CL_INVALID_CONTEXT;
  static constexpr const char* kName = "context";

  ~Context() override;

  /// The device behind a handle, which must be one of `devices` or a part of one.
  std::shared_ptr<Device> find_device(cl_device_id handle) const;
  /// Of the device that allows the largest buffers.
  const device::Description& memory_limits() const;
  void on_destruction(std::function<void()> callback);
  void add_queue(const std::shared_ptr<Queue>& queue);
  /// Waits for the commands so far in each queue, and leaves their failures for it to report.
  void finish_queues();

  Devices devices;
  std::vector<cl_context_properties> properties;
  device::Listener listener;  ///< May be empty.
  SharedMemory shared_memory;

 private:
  std::mutex mutex_;
  std::vector<std::function<void()>> callbacks_;
  std::vector<std::weak_ptr<Queue>> queues_;
};

struct Queue final : Object {
  using Handle = cl_command_queue;
  static constexpr cl_int kInvalid = CL_INVALID_COMMAND_QUEUE;
  static constexpr const char* kName = "command queue";
  static constexpr cl_command_queue_properties kSupportedFlags =
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

  Queue(std::shared_ptr<Context> context, std::shared_ptr<Device> device, cl_command_queue_properties flags);

  /// For blocking calls: throws, once, if a command has failed unnoticed.
  void report_failure();

  const std::shared_ptr<Device> device;
  const cl_command_queue_properties flags;
  std::vector<cl_queue_properties> properties;
  device::Queue core;
};

struct Event final : Object {
  using Handle = cl_event;
  static constexpr cl_int kInvalid = CL_INVALID_EVENT;
  static constexpr const char* kName = "event";
  /// The status of a command whose kernel faulted, as on GPUs that detect faults.
  static constexpr cl_int kFaulted = CL_OUT_OF_RESOURCES;

  using Object::Object;

  cl_int execution_status(device::Event::Status status) const;

  std::shared_ptr<Queue> queue;  ///< Null for a user event.
  cl_command_type type = CL_COMMAND_USER;
  std::shared_ptr<device::Event> core;
  std::atomic<cl_int> user_status = CL_SUBMITTED;
};

class Memory final : public Object {
 public:
  using Handle = cl_mem;
  static constexpr cl_int kInvalid = CL_INVALID_MEM_OBJECT;
  static constexpr const char* kName = "memory object";

  using Object::Object;

  bool uses_svm() const {
    return flags & CL_MEM_USE_HOST_PTR && context->shared_memory.find(core->data()).buffer;
  }

  /// Each throws if this is another kind of object.
  void check_is_buffer() const;
  const device::Image& as_image() const;
  /// Each throws if the flags forbid it.
  void check_host_may_read() const;
  void check_host_may_write() const;
  void check_host_may_map(cl_map_flags access) const;

  void add_mapping(void* address);
  /// Throws if there is no such mapping.
  void remove_mapping(void* address);
  cl_uint mapping_count() const;

  std::shared_ptr<device::Buffer> core;
  cl_mem_flags flags = 0;
  std::vector<cl_mem_properties> properties;
  std::shared_ptr<Memory> parent;      ///< Of a sub-buffer, or of an image that was made from it.
  std::optional<device::Pipe> pipe;    ///< Whose storage `core` is.
  std::optional<device::Image> image;  ///< Likewise.

 private:
  mutable std::mutex mutex_;
  std::multiset<void*> mappings_;
};

struct Sampler final : Object {
  using Handle = cl_sampler;
  static constexpr cl_int kInvalid = CL_INVALID_SAMPLER;
  static constexpr const char* kName = "sampler";

  using Object::Object;

  uint32_t bits = 0;  ///< SamplerBits.
  std::vector<cl_sampler_properties> properties;
};

/// Unwraps an object that must belong to `context`.
template <class T>
std::shared_ptr<T> unwrap_in(const std::shared_ptr<Context>& context, typename T::Handle handle,
                             cl_int code = T::kInvalid) {
  std::shared_ptr<T> object = unwrap<T>(handle, code);
  if (object->context != context) fail(CL_INVALID_CONTEXT, "the {} belongs to another context", T::kName);
  return object;
}

}  // namespace lockstep::icd

#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

#include "emulator/device/kernel.hpp"
#include "emulator/icd/program.hpp"

namespace lockstep::icd {

class Kernel final : public Object {
 public:
  using Handle = cl_kernel;
  static constexpr cl_int kInvalid = CL_INVALID_KERNEL;
  static constexpr const char* kName = "kernel";

  /// The kernel as it was built for one device.
  struct Variant {
    std::shared_ptr<Device> device;
    device::Kernel core;
  };

  /// Memory that the kernel reaches through other memory.
  struct Indirect {
    std::vector<std::weak_ptr<device::Buffer>> buffers;
    bool system = false;
    bool system_in_structs = false;  ///< If an argument holds a pointer to it.
  };

  /// Throws unless the program has this kernel, with the same parameters, wherever it has been built.
  Kernel(const std::shared_ptr<Program>& program, std::string_view name);
  Kernel(const std::shared_ptr<Program>& program, std::vector<Variant> built);
  ~Kernel() override;

  const frontend::Kernel& signature() const { return variants.front().core.signature(); }
  /// The variant for `device`, or for the device that it is a part of. Throws `code` if there is none.
  const Variant& variant_for(const Device& device, cl_int code) const;

  const std::shared_ptr<Program> program;
  const std::vector<Variant> variants;

  mutable std::mutex mutex;  ///< Guards the rest.
  device::Arguments arguments;
  std::map<cl_kernel_exec_info, Indirect> indirect;  ///< By the setting that declared it.
};

}  // namespace lockstep::icd

#include "emulator/icd/checks.hpp"

#include "emulator/check/host_memory.hpp"

namespace lockstep::icd {

bool checks_for(Check kinds) {
  const Devices& devices = Platform::get()->devices;
  return !devices.empty() && devices.front()->core->checks().wants(kinds);
}

void track_contents(const device::Buffer& buffer) {
  if (checks_for(Check::Uninit | Check::Api))
    check::track_contents(buffer.data(), buffer.size(), !checks_for(Check::Uninit));
}

device::Permission permission_in(cl_mem_flags flags) {
  using enum device::Permission;
  return flags & CL_MEM_READ_ONLY ? ReadOnly : flags & CL_MEM_WRITE_ONLY ? WriteOnly : ReadWrite;
}

void note_mapping(const void* address, size_t size, cl_map_flags flags, bool excludes_kernels) {
  // There is no telling which bytes the host will write.
  if (flags != CL_MAP_READ) check::note_written(address, size);
  if (excludes_kernels && checks_for(Check::Api))
    check::note_mapped({reinterpret_cast<uintptr_t>(address), size, (flags & ~CL_MAP_READ) != 0});
}

bool report_failed_call(const char* function, cl_int code, const char* why) {
  // That one is an answer, not a failure.
  if (!checks_for(Check::Api) || code == CL_DEVICE_NOT_FOUND) return false;
  Platform::get()->devices.front()->core->checks().report_call(
      fmt::format("{}: {} (error {})", function, why, code));
  return true;
}

}  // namespace lockstep::icd

#pragma once

#include <CL/opencl.hpp>
#include <vector>

namespace lockstep::bench {

/// The first device of the first platform, ready for use.
struct Target {
  static cl::Device first_device() {
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    std::vector<cl::Device> devices;
    platforms.at(0).getDevices(CL_DEVICE_TYPE_ALL, &devices);
    return devices.at(0);
  }

  cl::Kernel build(const std::string& source, const char* name) const {
    const cl::Program program(context, source);
    program.build();
    return {program, name};
  }

  cl::Device device = first_device();
  cl::Context context{device};
  cl::CommandQueue queue{context, device};
};

}  // namespace lockstep::bench

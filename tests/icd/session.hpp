#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_MINIMUM_OPENCL_VERSION 200
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <catch2/catch.hpp>
#include <functional>
#include <mutex>
#include <numeric>
#include <string>
#include <vector>

using Ints = std::vector<int>;

template <class T = int>
std::vector<T> count_from(int first, size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

/// A context on the platform's two devices, and a queue on the first.
class Session {
 public:
  Session();

  cl::Program build(const std::string& source, const char* options = "-cl-std=CL3.0") const;
  /// The kernel called k, with the first arguments set.
  template <class... Arguments>
  static cl::Kernel bind(const cl::Program& program, const Arguments&... arguments) {
    cl::Kernel kernel(program, "k");
    [[maybe_unused]] cl_uint index = 0;
    (kernel.setArg(index++, arguments), ...);
    return kernel;
  }
  cl::Event launch(const cl::Kernel& kernel, const cl::NDRange& global = 1,
                   const cl::NDRange& local = cl::NullRange) const;
  /// Runs k on a buffer of `count` zeros, with as many work-items, and reads it back.
  std::vector<int> run(const cl::Program& program, size_t count = 1,
                       const cl::NDRange& local = cl::NullRange) const;

  cl::Buffer buffer(std::vector<int> values, cl_mem_flags flags = 0) const;
  std::vector<int> read(const cl::Buffer& source) const;

  /// What the context's callback has heard since the last call.
  std::string take_messages();
  /// The code that `call` throws. The callback must have been told why.
  cl_int refusal(const std::function<void()>& call);

  std::vector<cl::Device> devices;
  cl::Context context;
  cl::CommandQueue queue;

 private:
  std::mutex mutex_;
  std::string messages_;
};

/// Turns the code from a function of the C API into an exception, as the C++ bindings do.
inline void check(cl_int code) {
  if (code != CL_SUCCESS) throw cl::Error(code);
}

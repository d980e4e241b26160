find_package(OpenCL REQUIRED)

add_executable(lockstep-transfer-bench main.cpp)
target_link_libraries(lockstep-transfer-bench PRIVATE OpenCL::OpenCL fmt::fmt)
target_compile_definitions(lockstep-transfer-bench PRIVATE
  CL_HPP_ENABLE_EXCEPTIONS CL_HPP_MINIMUM_OPENCL_VERSION=120 CL_HPP_TARGET_OPENCL_VERSION=120)

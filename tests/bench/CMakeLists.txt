find_package(CLI11 REQUIRED)
find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)

set(icd ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/liblockstep-icd.so)
add_compile_definitions(CL_HPP_ENABLE_EXCEPTIONS CL_HPP_MINIMUM_OPENCL_VERSION=120 CL_HPP_TARGET_OPENCL_VERSION=120)

file(GLOB reporting CONFIGURE_DEPENDS *.cpp parts/*.cpp)
list(FILTER reporting EXCLUDE REGEX "/(machine|workload)\\.cpp$")
file(GLOB measuring CONFIGURE_DEPENDS probes/*.cpp)
file(GLOB workloads CONFIGURE_DEPENDS workloads/*.cpp)
add_library(lockstep_workloads OBJECT ${workloads} workload.cpp)
target_link_libraries(lockstep_workloads PRIVATE fmt::fmt)
add_executable(lockstep-bench ${reporting} ${measuring} machine.cpp)
target_link_libraries(lockstep-bench PRIVATE lockstep_workloads lockstep_process CLI11::CLI11 OpenCL::OpenCL Threads::Threads fmt::fmt)
set_source_files_properties(probes/kernel.cpp PROPERTIES
  COMPILE_DEFINITIONS LOCKSTEP_BENCH_KERNELS="${PROJECT_SOURCE_DIR}/kernels/bench")
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS LOCKSTEP_ICD="${icd}")
# Options and tables are slow to optimise and gain nothing from it. The machine's peaks need it in any build.
set_source_files_properties(${reporting} PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(machine.cpp PROPERTIES COMPILE_OPTIONS "-O2;-ffp-contract=fast")
add_dependencies(lockstep-bench lockstep_icd)

# A program of its own, so that the other measurements load neither Vulkan nor the C++ API.
add_executable(lockstep-bench-shader shaders/main.cpp)
target_link_libraries(lockstep-bench-shader PRIVATE lockstep_workloads lockstep::lockstep lockstep_device lockstep_vulkan_host)
set_source_files_properties(shaders/main.cpp parts/shaders.cpp PROPERTIES
  COMPILE_DEFINITIONS LOCKSTEP_BENCH_SHADERS="${PROJECT_SOURCE_DIR}/kernels/bench/shaders")
add_dependencies(lockstep-bench lockstep-bench-shader)

find_package(CLBlast QUIET)
if(CLBlast_FOUND)
  add_executable(lockstep-bench-gemm gemm/main.cpp)
  target_link_libraries(lockstep-bench-gemm PRIVATE clblast OpenCL::OpenCL fmt::fmt)
  target_compile_definitions(lockstep-bench-gemm PRIVATE CL_TARGET_OPENCL_VERSION=120)
  add_dependencies(lockstep-bench lockstep-bench-gemm)
endif()

foreach(engine interpreter jit)
  foreach(size 1 8 32 128)
    add_test(NAME bench_${engine}_${size} COMMAND lockstep-bench --check
      --platform Lockstep ${icd} LOCKSTEP_ENGINE=${engine} LOCKSTEP_SUBGROUP_SIZE=${size})
  endforeach()
endforeach()

add_test(NAME bench_draws_no_report COMMAND lockstep_tool exec --check -- $<TARGET_FILE:lockstep-bench> --check)
set_tests_properties(bench_draws_no_report PROPERTIES FAIL_REGULAR_EXPRESSION "no kernel ran")

file(GLOB shaders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/bench/shaders/*.comp)
foreach(shader IN LISTS shaders)
  cmake_path(GET shader STEM name)
  add_test(NAME bench_shader_${name} COMMAND lockstep-bench-shader lockstep ${name} small 0)
endforeach()

add_test(NAME bench_report COMMAND lockstep-bench --platform One ${icd} --platform Two ${icd} --seconds 0
  --measure large small starts subgroups threads --filter subgroup_sort --chart chart.svg)
set_tests_properties(bench_report PROPERTIES
  PASS_REGULAR_EXPRESSION "speed against Two.*chart.svg.*Two / One.*Starts.*128 / 32.*Speed-up"
  FAIL_REGULAR_EXPRESSION " on (One|Two): ")

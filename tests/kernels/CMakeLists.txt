lockstep_add_suite(kernels lockstep_device)
lockstep_test_without_avx512(kernels)
target_compile_definitions(test_kernels PRIVATE
  LOCKSTEP_CASES="${CMAKE_CURRENT_SOURCE_DIR}/cases" LOCKSTEP_OPTIMISED_CASES="${CMAKE_CURRENT_BINARY_DIR}")

# With no front end to be found, the engine follows each kernel and never stops it.
add_test(NAME kernels_debugged COMMAND test_kernels)
set_tests_properties(kernels_debugged PROPERTIES ENVIRONMENT LOCKSTEP_DEBUGGER=${CMAKE_CURRENT_BINARY_DIR}/nobody)

# Each OpenCL C case runs a second time as the SPIR-V that an optimising compiler makes of it.
find_program(LOCKSTEP_TEST_CLANG clang-15 REQUIRED)
find_program(LOCKSTEP_TEST_TRANSLATOR llvm-spirv-15 REQUIRED)
set(extensions +SPV_INTEL_subgroups +SPV_KHR_subgroup_rotate)
list(JOIN extensions "," extensions)
file(GLOB sources CONFIGURE_DEPENDS cases/*.cl)
foreach(source IN LISTS sources)
  file(STRINGS ${source} is_source_only REGEX "^//> source only")
  if(is_source_only)
    continue()
  endif()
  cmake_path(GET source STEM name)
  add_custom_command(OUTPUT ${name}.spv
    COMMAND ${LOCKSTEP_TEST_CLANG} -target spir64 -cl-std=CL3.0 -O2 -fno-slp-vectorize -w
            -Xclang -no-opaque-pointers
            -fno-discard-value-names -cl-kernel-arg-info -c -emit-llvm ${source} -o ${name}.bc
    COMMAND ${LOCKSTEP_TEST_TRANSLATOR} --preserve-ocl-kernel-arg-type-metadata-through-string
            --spirv-ext=${extensions} ${name}.bc -o ${name}.spv
    BYPRODUCTS ${name}.bc
    DEPENDS ${source} cases/expect.h
    VERBATIM)
  target_sources(test_kernels PRIVATE ${name}.spv)
endforeach()

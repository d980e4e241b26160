cmake_minimum_required(VERSION 3.25)
project(lockstep VERSION 0.1.0 DESCRIPTION "A GPU in software" LANGUAGES C CXX)

option(LOCKSTEP_TESTS "Build the tests and the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(LOCKSTEP_INSTALL "Build and install all of Lockstep, not only what is used" ${PROJECT_IS_TOP_LEVEL})
set(LOCKSTEP_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize: thread or address,undefined")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
else()
  include(emulator/package/subproject.cmake)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE -O2)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# The build tree has the layout of an installation, so each part finds the others by a relative path.
set(LOCKSTEP_PRIVATE_DIR lib/lockstep)
set(LOCKSTEP_OUTPUT_DIR ${PROJECT_BINARY_DIR})
get_property(is_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
if(is_multi_config)
  string(APPEND LOCKSTEP_OUTPUT_DIR /$<CONFIG>)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${LOCKSTEP_OUTPUT_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${LOCKSTEP_OUTPUT_DIR}/lib)

# The ISA decides which multiply-adds fuse, never the host compiler.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)

if(LOCKSTEP_SANITIZE)
  # Code that shares inline functions with a prebuilt LLVM or glslang must be compiled as they were.
  set(is_module "$<IN_LIST:$<TARGET_PROPERTY:NAME>,lockstep_jit$<SEMICOLON>lockstep_glsl>")
  set(is_helper "$<IN_LIST:$<TARGET_PROPERTY:NAME>,lockstep-compiler$<SEMICOLON>lockstep-glsl-compiler>")
  foreach(option IN ITEMS -fsanitize=${LOCKSTEP_SANITIZE} -fno-sanitize-recover=all -Og -g1)
    add_compile_options($<$<NOT:$<OR:${is_module},${is_helper}>>:${option}>)
  endforeach()
  add_link_options($<$<NOT:${is_helper}>:-fsanitize=${LOCKSTEP_SANITIZE}>)
endif()

find_package(fmt REQUIRED)

add_subdirectory(isa)
add_subdirectory(frontend)
add_subdirectory(emulator)

if(LOCKSTEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

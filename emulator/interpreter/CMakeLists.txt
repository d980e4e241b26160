find_package(xsimd REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lockstep_interpreter STATIC ${sources})
target_link_libraries(lockstep_interpreter PUBLIC lockstep_engine)
# Registers are raw memory, read as scalars and as vectors of several types.
target_compile_options(lockstep_interpreter PRIVATE -fno-strict-aliasing)

# Builds the handlers for one instruction set, in a namespace of that name. They are optimised in every build
# type, so that no inline function that the rest of the program shares is left behind with wider instructions
# in it for the linker to pick. A test checks this.
function(lockstep_add_instruction_set name)
  set(target lockstep_interpreter_${name})
  add_library(${target} OBJECT simd/handlers.cpp)
  target_link_libraries(${target} PRIVATE lockstep_engine xsimd)
  target_compile_definitions(${target} PRIVATE LOCKSTEP_SIMD=${name} LOCKSTEP_SIMD_NAME="${name}")
  target_compile_options(${target} PRIVATE -O2 -fno-strict-aliasing -Wno-psabi ${ARGN})
  # GCC 12.2 warns about its own AVX-512 headers.
  target_compile_options(${target} PRIVATE -Wno-uninitialized)
  target_sources(lockstep_interpreter PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  lockstep_add_instruction_set(neon -march=armv8-a)
else()
  lockstep_add_instruction_set(sse2 -march=x86-64)
  lockstep_add_instruction_set(avx2 -march=x86-64-v3)
  lockstep_add_instruction_set(avx512 -march=x86-64-v4 -mprefer-vector-width=512)
  if(LOCKSTEP_SANITIZE MATCHES thread)
    # GCC 12.2 spills a mask as 16 bits around the sanitizer's calls, and reads 64 back.
    target_compile_options(lockstep_interpreter_avx512 PRIVATE -fno-sanitize=thread)
  endif()
endif()

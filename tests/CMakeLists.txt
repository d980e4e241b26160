find_package(Catch2 2 REQUIRED)

# No test uses the cache of whoever runs it.
set(environment ${CMAKE_CURRENT_BINARY_DIR}/environment.cmake)
file(CONFIGURE OUTPUT ${environment} @ONLY CONTENT [=[
set(ENV{XDG_CACHE_HOME} [[@CMAKE_CURRENT_BINARY_DIR@/cache-home]])
unset(ENV{LOCKSTEP_CACHE_DIR})
]=])
set_property(DIRECTORY ${PROJECT_SOURCE_DIR} APPEND PROPERTY TEST_INCLUDE_FILES ${environment})

if(LOCKSTEP_SANITIZE MATCHES address)
  include(sanitizers.cmake)
endif()

add_library(lockstep_test_main STATIC main.cpp)
target_link_libraries(lockstep_test_main PUBLIC Catch2::Catch2)
target_compile_options(lockstep_test_main PUBLIC -O0)

# Builds the .cpp files of the current folder into one Catch2 suite, linked to the given targets.
function(lockstep_add_suite name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE lockstep_test_main ${ARGN})
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

# Runs a suite again as on a host without AVX-512.
function(lockstep_test_without_avx512 name)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    add_test(NAME ${name}_avx2 COMMAND test_${name})
    set_tests_properties(${name}_avx2 PROPERTIES ENVIRONMENT LOCKSTEP_SIMD=avx2)
  endif()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

# Programs that treat the driver as real hosts do. Each case has a process of its own.
find_package(OpenCL REQUIRED)
find_package(TBB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(test_hosts ${sources})
target_link_libraries(test_hosts PRIVATE OpenCL::OpenCL TBB::tbb)
target_compile_options(test_hosts PRIVATE -O0)
add_dependencies(test_hosts lockstep_icd)

function(add_case case)
  # These watch or limit memory, which a sanitizer holds back; and its allocator may be locked at a fork.
  if(LOCKSTEP_SANITIZE AND case MATCHES "^(many_|scarce_memory|fork_during_work)")
    return()
  endif()
  foreach(engine IN LISTS ARGN)
    add_test(NAME hosts_${case}_${engine} COMMAND test_hosts ${case})
    set(environment OCL_ICD_VENDORS=$<TARGET_FILE:lockstep_icd> LOCKSTEP_ENGINE=${engine} LOCKSTEP_CACHE_SIZE=0
                    LOCPATH=${CMAKE_CURRENT_BINARY_DIR})
    # A child has lost the other threads, and all that they point at. The C library leaks a copy of LOCPATH.
    if(case MATCHES "^(fork_|exit_during_work|comma_locale)")
      list(APPEND environment LSAN_OPTIONS=detect_leaks=0)
    endif()
    set_tests_properties(hosts_${case}_${engine} PROPERTIES TIMEOUT 300 ENVIRONMENT "${environment}")
  endforeach()
endfunction()

foreach(case IN ITEMS fork_before_use fork_after_kernels fork_during_work exit_during_work signals own_tbb
                      threads scarce_memory comma_locale)
  add_case(${case} auto jit)
endforeach()
foreach(case IN ITEMS float_modes launch_at_exit huge_private_array many_launches many_builds)
  add_case(${case} interpreter jit)
endforeach()
add_case(many_contexts auto)

add_test(NAME hosts_make_locale COMMAND localedef -i de_DE -f ISO-8859-1 ${CMAKE_CURRENT_BINARY_DIR}/de_DE)
set_tests_properties(hosts_make_locale PROPERTIES FIXTURES_SETUP locale)
set_tests_properties(hosts_comma_locale_auto hosts_comma_locale_jit PROPERTIES FIXTURES_REQUIRED locale)

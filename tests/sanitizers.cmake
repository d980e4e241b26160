# How the tests run in a build with AddressSanitizer. docs/robustness.md has the commands.

# Reports go to files, so that none is lost in a child process, and with a status that no test expects.
set(reports ${PROJECT_BINARY_DIR}/sanitizer-reports)
file(MAKE_DIRECTORY ${reports})
set(options "log_path='${reports}/report':exitcode=86:print_stacktrace=1:allocator_may_return_null=1")
set(known_leaks ${CMAKE_CURRENT_BINARY_DIR}/known-leaks.txt)
file(WRITE ${known_leaks} "leak:libvulkan_lvp.so\n")  # Lavapipe's own.
set(environment ${CMAKE_CURRENT_BINARY_DIR}/sanitizers.cmake)
file(CONFIGURE OUTPUT ${environment} @ONLY CONTENT [=[
set(ENV{ASAN_OPTIONS} [[@options@:intercept_tls_get_addr=0]])
set(ENV{LSAN_OPTIONS} [[suppressions='@known_leaks@':print_suppressions=0]])
set(ENV{UBSAN_OPTIONS} [[@options@]])
]=])
set_property(DIRECTORY ${PROJECT_SOURCE_DIR} APPEND PROPERTY TEST_INCLUDE_FILES ${environment})

# For tests in which other people's programs load the driver. They need the runtime first, they leak, and
# one is meant to crash.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libasan.so OUTPUT_VARIABLE runtime
                OUTPUT_STRIP_TRAILING_WHITESPACE)
set(LOCKSTEP_FOREIGN_HOST_ENVIRONMENT LD_PRELOAD=${runtime}:libstdc++.so.6 LSAN_OPTIONS=detect_leaks=0:handle_segv=0)

# The JIT uses another LLVM, so this one is found without find_package(LLVM), whose cache entries and
# imported targets would clash. The translator decides the version: it works only with its own LLVM.
find_package(PkgConfig REQUIRED)
pkg_check_modules(LOCKSTEP_TRANSLATOR REQUIRED IMPORTED_TARGET LLVMSPIRVLib)
string(REGEX MATCH "^[0-9]+" version ${LOCKSTEP_TRANSLATOR_VERSION})
find_path(LOCKSTEP_TRANSLATOR_HEADERS LLVMSPIRVLib.h HINTS ${LOCKSTEP_TRANSLATOR_INCLUDEDIR} PATH_SUFFIXES LLVMSPIRVLib REQUIRED)
find_program(LOCKSTEP_CLANG_LLVM_CONFIG llvm-config-${version} REQUIRED)
execute_process(COMMAND ${LOCKSTEP_CLANG_LLVM_CONFIG} --prefix OUTPUT_VARIABLE prefix
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_library(LOCKSTEP_CLANG_LIBRARY clang-cpp PATHS ${prefix}/lib NO_DEFAULT_PATH REQUIRED)
find_library(LOCKSTEP_CLANG_LLVM_LIBRARY LLVM PATHS ${prefix}/lib NO_DEFAULT_PATH REQUIRED)
file(GLOB resource_folders ${prefix}/lib/clang/*)
find_path(LOCKSTEP_CLANG_HEADERS opencl-c-base.h PATHS ${resource_folders} PATH_SUFFIXES include NO_DEFAULT_PATH REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(lockstep-compiler ${sources} ../dependency.cpp ${LOCKSTEP_SERVER_SOURCES})
target_include_directories(lockstep-compiler SYSTEM PRIVATE ${prefix}/include ${LOCKSTEP_TRANSLATOR_HEADERS})
target_compile_definitions(lockstep-compiler PRIVATE LOCKSTEP_CLANG_HEADERS="${LOCKSTEP_CLANG_HEADERS}")
# The time is spent inside the libraries, and their headers are slow to optimise.
target_compile_options(lockstep-compiler PRIVATE -O0)
target_link_libraries(lockstep-compiler PRIVATE ${LOCKSTEP_CLANG_LIBRARY} ${LOCKSTEP_CLANG_LLVM_LIBRARY}
                                                PkgConfig::LOCKSTEP_TRANSLATOR fmt::fmt)
set_target_properties(lockstep-compiler PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${LOCKSTEP_OUTPUT_DIR}/${LOCKSTEP_PRIVATE_DIR}
  INSTALL_RPATH ${prefix}/lib
  # Otherwise CMake pads the path with an empty entry, which stands for the host's current folder.
  BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS lockstep-compiler DESTINATION ${LOCKSTEP_PRIVATE_DIR})

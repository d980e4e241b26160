# Not find_package: its targets would clash with those of the compiler helper's LLVM.
find_program(LOCKSTEP_JIT_LLVM_CONFIG NAMES llvm-config-22 REQUIRED DOC "llvm-config of the JIT's LLVM")
function(lockstep_ask_llvm variable)
  execute_process(COMMAND ${LOCKSTEP_JIT_LLVM_CONFIG} --link-static ${ARGN} OUTPUT_VARIABLE answer
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${variable} ${answer} PARENT_SCOPE)
endfunction()
lockstep_ask_llvm(llvm_includes --includedir)
lockstep_ask_llvm(llvm_libraries --libfiles jitlink perfjitevents nativecodegen instcombine scalaropts)

set(loader_sources machine_code.cpp runtime_calls.cpp)
add_library(lockstep_jit_loader STATIC ${loader_sources})
target_link_libraries(lockstep_jit_loader PUBLIC lockstep_engine)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources ${loader_sources})
add_library(lockstep_jit MODULE ${sources})
target_include_directories(lockstep_jit SYSTEM PRIVATE ${llvm_includes})
target_link_libraries(lockstep_jit PRIVATE lockstep_jit_loader ${llvm_libraries} z zstd)
# Another LLVM in the process must not meet ours, and a thread may still be compiling when the process exits.
target_link_options(lockstep_jit PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic LINKER:--gc-sections
                    LINKER:--no-undefined LINKER:--wrap=__cxa_atexit)
set_target_properties(lockstep_jit PROPERTIES OUTPUT_NAME lockstep-jit
                      LIBRARY_OUTPUT_DIRECTORY ${LOCKSTEP_OUTPUT_DIR}/${LOCKSTEP_PRIVATE_DIR})
install(TARGETS lockstep_jit LIBRARY DESTINATION ${LOCKSTEP_PRIVATE_DIR})

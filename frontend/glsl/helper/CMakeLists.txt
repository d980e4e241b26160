find_package(Threads REQUIRED)
find_package(SPIRV-Tools REQUIRED)
find_package(SPIRV-Tools-opt REQUIRED)
find_package(glslang REQUIRED)

add_executable(lockstep-glsl-compiler compile.cpp file_names.cpp main.cpp ${LOCKSTEP_SERVER_SOURCES})
target_link_libraries(lockstep-glsl-compiler PRIVATE
  glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits fmt::fmt)
# The time is spent inside the libraries, and their headers are slow to optimise.
target_compile_options(lockstep-glsl-compiler PRIVATE -O0)
target_link_options(lockstep-glsl-compiler PRIVATE LINKER:--gc-sections)
set_target_properties(lockstep-glsl-compiler PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${LOCKSTEP_OUTPUT_DIR}/${LOCKSTEP_PRIVATE_DIR})
install(TARGETS lockstep-glsl-compiler DESTINATION ${LOCKSTEP_PRIVATE_DIR})

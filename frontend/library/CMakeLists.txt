find_file(LOCKSTEP_LIBCLC spirv64-mesa3d-.spv PATH_SUFFIXES lib/clc share/clc REQUIRED)

file(GLOB packer_sources CONFIGURE_DEPENDS packer/*.cpp)
add_executable(lockstep-pack ${packer_sources})
target_link_libraries(lockstep-pack PRIVATE lockstep_spirv)
set_target_properties(lockstep-pack PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(folder ${PROJECT_SOURCE_DIR}/kernels/library)
file(GLOB device_sources CONFIGURE_DEPENDS ${folder}/*.cl)
file(GLOB_RECURSE device_headers CONFIGURE_DEPENDS ${folder}/*.h)
list(APPEND device_headers ${CMAKE_CURRENT_SOURCE_DIR}/image_layout.h ${CMAKE_CURRENT_SOURCE_DIR}/pipe_layout.h)
set(modules)
foreach(source IN LISTS device_sources)
  cmake_path(GET source STEM name)
  add_custom_command(OUTPUT ${name}.spv
    COMMAND lockstep-compiler ${source} -o ${name}.spv -cl-std=CL3.0
    DEPENDS lockstep-compiler ${source} ${device_headers}
    VERBATIM)
  list(APPEND modules ${name}.spv)
endforeach()

set(pack ${CMAKE_CURRENT_BINARY_DIR}/library.pack)
add_custom_command(OUTPUT ${pack}
  COMMAND lockstep-pack ${pack} ${LOCKSTEP_LIBCLC} ${modules}
  DEPENDS lockstep-pack ${LOCKSTEP_LIBCLC} ${modules}
  VERBATIM)

add_library(lockstep_library STATIC library.cpp ${pack})
set_source_files_properties(library.cpp PROPERTIES OBJECT_DEPENDS ${pack})
target_compile_definitions(lockstep_library PRIVATE LOCKSTEP_LIBRARY_PACK="${pack}")
target_link_libraries(lockstep_library PUBLIC lockstep_isa)

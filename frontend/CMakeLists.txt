add_subdirectory(opencl_c/helper)
add_subdirectory(glsl/module)
add_subdirectory(spirv)

file(GLOB sources CONFIGURE_DEPENDS *.cpp glsl/*.cpp opencl_c/*.cpp)
add_library(lockstep_frontend STATIC ${sources})
target_link_libraries(lockstep_frontend PUBLIC lockstep_isa PRIVATE lockstep_spirv lockstep_library)
add_dependencies(lockstep_frontend lockstep-compiler lockstep_glsl)

add_subdirectory(library)

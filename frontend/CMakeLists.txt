# Each helper compiles these for itself, since it is built with other options than its host.
set(LOCKSTEP_SERVER_SOURCES limits.cpp server.cpp socket.cpp)
list(TRANSFORM LOCKSTEP_SERVER_SOURCES PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/process/)

add_subdirectory(opencl_c/helper)
add_subdirectory(glsl/helper)
add_subdirectory(glsl/module)
add_subdirectory(spirv)

file(GLOB sources CONFIGURE_DEPENDS *.cpp glsl/*.cpp opencl_c/*.cpp)
add_library(lockstep_frontend STATIC ${sources} process/client.cpp process/socket.cpp)
target_link_libraries(lockstep_frontend PUBLIC lockstep_isa PRIVATE lockstep_spirv lockstep_library)
add_dependencies(lockstep_frontend lockstep-compiler lockstep-glsl-compiler lockstep_glsl)

add_subdirectory(library)

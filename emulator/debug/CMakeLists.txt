file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(lockstep_debug STATIC ${sources})
target_link_libraries(lockstep_debug PUBLIC lockstep_frontend lockstep_engine)

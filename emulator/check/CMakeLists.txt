file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(lockstep_check STATIC ${sources})
target_link_libraries(lockstep_check PUBLIC lockstep_engine lockstep_frontend)

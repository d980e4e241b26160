find_package(spirv_cross_core REQUIRED)
find_package(spirv_cross_glsl REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lockstep_glsl MODULE ${sources})
target_link_libraries(lockstep_glsl PRIVATE spirv-cross-glsl spirv-cross-core fmt::fmt)
# The time is spent inside the libraries, and their headers are slow to optimise.
target_compile_options(lockstep_glsl PRIVATE -O0)
# The host may have its own copies of these libraries, which must not meet ours.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(lockstep_glsl PRIVATE LINKER:--version-script=${exports} LINKER:-z,defs LINKER:--gc-sections)
set_target_properties(lockstep_glsl PROPERTIES OUTPUT_NAME lockstep-glsl LINK_DEPENDS ${exports}
                      LIBRARY_OUTPUT_DIRECTORY ${LOCKSTEP_OUTPUT_DIR}/${LOCKSTEP_PRIVATE_DIR})
install(TARGETS lockstep_glsl LIBRARY DESTINATION ${LOCKSTEP_PRIVATE_DIR})

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lockstep_icd MODULE ${sources})
target_link_libraries(lockstep_icd PRIVATE lockstep_device)
target_compile_definitions(lockstep_icd PRIVATE LOCKSTEP_VERSION="${PROJECT_VERSION}")

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(lockstep_icd PROPERTIES OUTPUT_NAME lockstep-icd LINK_DEPENDS ${exports})
# The loader exports functions of the same names, so we bind to our own. Our threads may outlive a dlclose.
target_link_options(lockstep_icd PRIVATE
  LINKER:--version-script=${exports} LINKER:-Bsymbolic LINKER:-z,defs LINKER:-z,nodelete
  LINKER:--wrap=__cxa_atexit)
install(TARGETS lockstep_icd LIBRARY DESTINATION lib)

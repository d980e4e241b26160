file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(lockstep_api SHARED ${sources})
target_link_libraries(lockstep_api PRIVATE lockstep_device)
target_compile_features(lockstep_api PUBLIC cxx_std_20)
target_include_directories(lockstep_api PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(lockstep_api PROPERTIES OUTPUT_NAME lockstep EXPORT_NAME lockstep LINK_DEPENDS ${exports}
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
# Our threads may outlive a dlclose.
target_link_options(lockstep_api PRIVATE LINKER:--version-script=${exports} LINKER:-z,defs LINKER:-z,nodelete
  LINKER:--wrap=__cxa_atexit)
add_library(lockstep::lockstep ALIAS lockstep_api)

# Only the kit's header touches Catch2, so that its users link the version that they have.
add_library(lockstep_testing INTERFACE)
target_link_libraries(lockstep_testing INTERFACE lockstep_api)
set_target_properties(lockstep_testing PROPERTIES EXPORT_NAME testing)
add_library(lockstep::testing ALIAS lockstep_testing)

install(TARGETS lockstep_api lockstep_testing EXPORT lockstep LIBRARY DESTINATION lib)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/lockstep DESTINATION include)

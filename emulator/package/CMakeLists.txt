# What an installation holds besides the programs, libraries and headers, which their own folders install.

# For find_package, in the build tree as in an installation.
include(CMakePackageConfigHelpers)
include(lockstepAddTest.cmake)
set(package lib/cmake/lockstep)
set(built_package ${PROJECT_BINARY_DIR}/${package})
write_basic_package_version_file(${built_package}/lockstepConfigVersion.cmake COMPATIBILITY SameMinorVersion)
foreach(file IN ITEMS lockstepConfig.cmake lockstepAddTest.cmake)
  configure_file(${file} ${built_package}/${file} COPYONLY)
endforeach()
export(EXPORT lockstep NAMESPACE lockstep:: FILE ${built_package}/lockstepTargets.cmake)
install(EXPORT lockstep NAMESPACE lockstep:: DESTINATION ${package} FILE lockstepTargets.cmake)
install(FILES lockstepConfig.cmake lockstepAddTest.cmake ${built_package}/lockstepConfigVersion.cmake
        DESTINATION ${package})

configure_file(lockstep.pc.in lockstep.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lockstep.pc DESTINATION lib/pkgconfig)

# Help names the OpenCL loader's folder, which the variables of whoever builds must not change.
add_custom_command(OUTPUT lockstep.1
  COMMAND ${CMAKE_COMMAND} -E env --unset=OCL_ICD_VENDORS --unset=OPENCL_VENDOR_PATH
          $<TARGET_FILE:lockstep_tool> man-page > lockstep.1
  DEPENDS lockstep_tool
  VERBATIM)
add_custom_target(lockstep_man_page ALL DEPENDS lockstep.1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lockstep.1 DESTINATION share/man/man1)
install(FILES completion/lockstep.bash DESTINATION share/bash-completion/completions RENAME lockstep)
install(FILES completion/lockstep.zsh DESTINATION share/zsh/site-functions RENAME _lockstep)
install(FILES completion/lockstep.fish DESTINATION share/fish/vendor_completions.d)

# In the layout of a checkout, so that the pages' links and commands work.
set(manual share/doc/lockstep)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md ${PROJECT_SOURCE_DIR}/LICENSE
        DESTINATION ${manual})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${manual})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/kernels/examples DESTINATION ${manual}/kernels)

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(debian)
endif()

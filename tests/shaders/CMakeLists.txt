find_package(SPIRV-Tools REQUIRED)
find_package(SPIRV-Tools-opt REQUIRED)
add_subdirectory(vulkan)

lockstep_add_suite(shaders lockstep_cli lockstep_vulkan_host SPIRV-Tools-opt)
target_compile_definitions(test_shaders PRIVATE LOCKSTEP_SHADER_CASES="${CMAKE_CURRENT_SOURCE_DIR}/cases")
set_tests_properties(shaders PROPERTIES ENVIRONMENT MESA_SHADER_CACHE_DISABLE=true)

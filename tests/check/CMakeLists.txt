lockstep_add_suite(check lockstep_device)
target_compile_definitions(test_check PRIVATE SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

lockstep_add_suite(api lockstep::testing lockstep_frontend)
target_compile_definitions(test_api PRIVATE LOCKSTEP_EXAMPLES="${PROJECT_SOURCE_DIR}/kernels/examples")

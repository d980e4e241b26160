lockstep_add_suite(random_kernels lockstep_device)
target_sources(test_random_kernels PRIVATE addresses/generate.cpp addresses/model.cpp addresses/source.cpp)
lockstep_test_without_avx512(random_kernels)
# The model runs every lane of every kernel.
set_source_files_properties(model.cpp numbers.cpp work_group.cpp PROPERTIES COMPILE_OPTIONS -O1)

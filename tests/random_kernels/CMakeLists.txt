lockstep_add_suite(random_kernels lockstep_device)
lockstep_test_without_avx512(random_kernels)
# The model runs every lane of every kernel.
set_source_files_properties(model.cpp numbers.cpp PROPERTIES COMPILE_OPTIONS -O1)

# Replays cases/ through the fuzz targets. The fuzzer itself is a project of its own, in libfuzzer/.
find_package(ZLIB REQUIRED)
lockstep_add_suite(fuzz lockstep_cli lockstep_spirv ZLIB::ZLIB)
target_compile_definitions(test_fuzz PRIVATE CASES="${CMAKE_CURRENT_SOURCE_DIR}/cases")

# Only so that the linter knows how to compile it.
add_library(fuzzer_entry_points OBJECT EXCLUDE_FROM_ALL libfuzzer/main.cpp)

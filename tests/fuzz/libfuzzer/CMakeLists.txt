# The fuzzer, for clang. Only the parsers are compiled again, with sanitizers; the rest is taken from the
# ordinary build, whose folder must be the parent of this project's.
cmake_minimum_required(VERSION 3.25)
project(lockstep_fuzzer LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 20)
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../../..)
cmake_path(GET PROJECT_BINARY_DIR PARENT_PATH build)

find_package(fmt REQUIRED)
find_package(SPIRV-Tools REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)

set(parsers
  isa/text/*.cpp isa/link.cpp isa/verify.cpp frontend/build.cpp frontend/spirv/*.cpp
  emulator/device/binary.cpp emulator/device/dispatch/print.cpp
  emulator/cli/data/*.cpp emulator/cli/range.cpp emulator/cli/text.cpp)
list(TRANSFORM parsers PREPEND ${root})
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${parsers})
list(FILTER sources EXCLUDE REGEX "/spirv/debug/")
file(GLOB archives ${build}/isa/*.a ${build}/frontend/*.a ${build}/frontend/*/*.a ${build}/emulator/*/*.a)

add_executable(fuzzer main.cpp ../targets.cpp ${sources})
target_include_directories(fuzzer PRIVATE ${root} ${root}include ${build}/frontend/spirv)
target_compile_definitions(fuzzer PRIVATE _GLIBCXX_ASSERTIONS)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(fuzzer PRIVATE ${sanitizers} -O1 -gline-tables-only -Wno-deprecated-declarations)
# The archives hold the parsers too, and the first definition wins.
target_link_options(fuzzer PRIVATE ${sanitizers} -fuse-ld=lld LINKER:--allow-multiple-definition)
target_link_libraries(fuzzer PRIVATE ${archives} SPIRV-Tools-static fmt::fmt TBB::tbb ZLIB::ZLIB)

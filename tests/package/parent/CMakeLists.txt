# A project of its own, which builds Lockstep from the git repository at LOCKSTEP_URL.
cmake_minimum_required(VERSION 3.25)
project(parent LANGUAGES CXX)
enable_testing()

# None of this may reach Lockstep.
add_compile_options(-ffast-math)
string(APPEND CMAKE_CXX_FLAGS " -Wpedantic")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libraries)
set(CMAKE_RELEASE_POSTFIX -release)
set(BUILD_SHARED_LIBS ON)

include(FetchContent)
FetchContent_Declare(lockstep GIT_REPOSITORY ${LOCKSTEP_URL} GIT_TAG main)
FetchContent_MakeAvailable(lockstep)

add_executable(vector_add ../consumer/vector_add.cpp)
target_link_libraries(vector_add PRIVATE lockstep::lockstep)
lockstep_add_test(NAME vector_add COMMAND vector_add SIZES 4 64 SETTINGS --engine jit)

# A project of its own, which uses an installed Lockstep.
cmake_minimum_required(VERSION 3.20)
project(consumer LANGUAGES CXX)

find_package(lockstep 0.1 REQUIRED)
find_package(Catch2 REQUIRED)

add_executable(vector_add vector_add.cpp)
target_link_libraries(vector_add PRIVATE lockstep::lockstep)

add_executable(subgroup_test subgroup_test.cpp)
target_link_libraries(subgroup_test PRIVATE lockstep::testing Catch2::Catch2WithMain)

enable_testing()
lockstep_add_test(NAME subgroups COMMAND subgroup_test)
lockstep_add_test(NAME vector_add COMMAND vector_add SIZES 8 32 SETTINGS --engine jit)

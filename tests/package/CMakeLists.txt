include(../python.cmake)
# A user's project does not link a sanitizer's runtime.
if(NOT LOCKSTEP_SANITIZE)
  lockstep_add_python_tests(package)
endif()

# Never built: it tells the linter how to read the sources of that project.
add_library(consumer_sources OBJECT EXCLUDE_FROM_ALL consumer/vector_add.cpp consumer/subgroup_test.cpp)
target_link_libraries(consumer_sources PRIVATE lockstep::testing)

function(has_test_modules result python)
  execute_process(COMMAND ${python} -c "import numpy, pyopencl, pytest" RESULT_VARIABLE status ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Adds a test for each test_*.py of the current folder. They may import cli/harness.py.
function(lockstep_add_python_tests suite)
  find_program(LOCKSTEP_TEST_PYTHON python3 VALIDATOR has_test_modules)
  if(NOT LOCKSTEP_TEST_PYTHON)
    message(STATUS "The ${suite} tests are left out: they need Python with NumPy, PyOpenCL and pytest")
    return()
  endif()

  file(GLOB modules CONFIGURE_DEPENDS test_*.py)
  foreach(module IN LISTS modules)
    cmake_path(GET module STEM name)
    string(REPLACE test_ ${suite}_ name ${name})
    add_test(NAME ${name} COMMAND ${LOCKSTEP_TEST_PYTHON} -B -m pytest -q -p no:cacheprovider ${module})
    set_tests_properties(${name} PROPERTIES TIMEOUT 900
      ENVIRONMENT "BUILD_DIR=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")
  endforeach()
endfunction()

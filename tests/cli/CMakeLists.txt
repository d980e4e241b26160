# These tests use the built tool as its users do, with NumPy and PyOpenCL on the other side.
include(../python.cmake)
lockstep_add_python_tests(cli)

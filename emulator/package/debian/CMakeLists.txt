set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/stage.cmake)
set(CPACK_PACKAGE_CONTACT "The Lockstep project")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"Lockstep runs OpenCL C, SPIR-V and GLSL compute kernels on the CPU, on
subgroups of any size from 1 to 128. This package has its OpenCL driver, the
lockstep tool, and the C++ library with its headers.")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "catch2, clinfo, python3-pyopencl")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What is not linked: the header that clang reads for each kernel, and the loader that finds the driver.
string(REGEX MATCH "^[0-9]+" clang_version ${LOCKSTEP_TRANSLATOR_VERSION})
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libclang-common-${clang_version}-dev, ocl-icd-libopencl1 | libopencl1")
include(CPack)

# Keeps Lockstep apart from a project that builds it with FetchContent or add_subdirectory. The flags in the cache
# are the user's and the toolchain's, and still apply unless they loosen floating point.

# That project's own choices could change results, as -ffast-math does, or the names of the files that we load.
foreach(property IN ITEMS COMPILE_OPTIONS INCLUDE_DIRECTORIES LINK_LIBRARIES LINK_OPTIONS)
  set_property(DIRECTORY PROPERTY ${property})
endforeach()
foreach(variable IN ITEMS CXX_FLAGS EXE_LINKER_FLAGS MODULE_LINKER_FLAGS SHARED_LINKER_FLAGS COMPILE_WARNING_AS_ERROR)
  unset(CMAKE_${variable})
endforeach()
string(REGEX REPLACE "-Ofast|-ffast-math|-ffinite-math-only|-funsafe-math-optimizations" "" CMAKE_CXX_FLAGS
       "${CMAKE_CXX_FLAGS}")
foreach(type IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
  string(TOUPPER ${type} type)
  unset(CMAKE_CXX_FLAGS_${type})
  unset(CMAKE_LIBRARY_OUTPUT_DIRECTORY_${type})
  unset(CMAKE_RUNTIME_OUTPUT_DIRECTORY_${type})
  set(CMAKE_${type}_POSTFIX "")
endforeach()
set(CMAKE_UNITY_BUILD OFF)

# The build type is not ours to choose, but kernels should run fast without one.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  string(PREPEND CMAKE_CXX_FLAGS "-O2 ")
endif()

if(NOT LOCKSTEP_INSTALL)
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
endif()

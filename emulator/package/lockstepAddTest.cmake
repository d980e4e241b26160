# lockstep_add_test(NAME name COMMAND program [argument...]
#                   [SIZES size...] [SETTINGS flag...] [PROPERTIES property value...])
#
# Adds the CTest tests name.size_1, name.size_2 and so on, which run the program under `lockstep exec`.
function(lockstep_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" NAME "COMMAND;SIZES;SETTINGS;PROPERTIES")
  if(NOT DEFINED arg_NAME OR NOT DEFINED arg_COMMAND)
    message(FATAL_ERROR "lockstep_add_test needs a NAME and a COMMAND")
  elseif(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "lockstep_add_test does not take '${arg_UNPARSED_ARGUMENTS}'")
  elseif(DEFINED arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "lockstep_add_test has no value for ${arg_KEYWORDS_MISSING_VALUES}")
  endif()
  if(NOT DEFINED arg_SIZES)
    set(arg_SIZES 1 2 4 8 16 32 64 128)
  endif()

  # Not with list(), which would split the arguments that hold a semicolon.
  string(REGEX MATCH "^[^;]*" program "${arg_COMMAND}")
  if(TARGET "${program}")
    string(REGEX REPLACE "^[^;]+(.*)" "$<TARGET_FILE:${program}>\\1" arg_COMMAND "${arg_COMMAND}")
  endif()

  # Under FetchContent, only what is used gets built.
  if(TARGET lockstep_tool)
    set_property(TARGET lockstep_tool PROPERTY EXCLUDE_FROM_ALL OFF)
  endif()

  foreach(size IN LISTS arg_SIZES)
    set(test "${arg_NAME}.size_${size}")
    add_test(NAME "${test}" COMMAND lockstep::tool exec --subgroup-size ${size} ${arg_SETTINGS} -- ${arg_COMMAND})
    if(DEFINED arg_PROPERTIES)
      set_tests_properties("${test}" PROPERTIES ${arg_PROPERTIES})
    endif()
    set_property(TEST "${test}" APPEND PROPERTY LABELS lockstep)
    set_property(TEST "${test}" APPEND PROPERTY ENVIRONMENT LOCKSTEP_TEST_SIZE=${size})
    # A program that skips its GPU tests must not look green.
    set_property(TEST "${test}" APPEND PROPERTY FAIL_REGULAR_EXPRESSION "lockstep: note: no kernel ran")
  endforeach()
endfunction()

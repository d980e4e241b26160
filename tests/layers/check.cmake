# Fails if a source file under ROOT breaks the layering that docs/architecture.md describes.
cmake_minimum_required(VERSION 3.25)

# A folder may use itself and those on earlier lines.
set(layers
  "include/lockstep"
  "isa"
  "frontend"
  "emulator/engine"
  "emulator/interpreter emulator/jit"
  "emulator/check emulator/debug"
  "emulator/device"
  "emulator/api emulator/icd emulator/cli"
  "kernels"
  "tests")
set(llvm_users "^(emulator/jit|frontend/opencl_c/helper)/")
set(llvm_headers "^(llvm|clang|LLVMSPIRVLib)[-/.]")
# The kit is for Catch2, and reaches it through this header alone.
set(catch_user include/lockstep/testing/catch.hpp)

set(depth 0)
foreach(layer IN LISTS layers)
  math(EXPR depth "${depth} + 1")
  separate_arguments(layer)
  foreach(folder IN LISTS layer)
    set(depth_of_${folder} ${depth})
  endforeach()
endforeach()
string(REGEX REPLACE "[ ;]" "|" any_folder "${layers}")

function(complain text)
  message(SEND_ERROR " ${file}: ${text}")
endfunction()

# Sets `result` to the listed folder that holds `path`, or to nothing.
function(find_folder result path)
  string(REGEX MATCH "^(${any_folder})/" ignored ${path})
  set(${result} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

function(check_include header)
  if(header MATCHES "^\\.")
    cmake_path(REPLACE_FILENAME file ${header} OUTPUT_VARIABLE header)
    cmake_path(NORMAL_PATH header)
  endif()
  find_folder(used ${header})
  if(folder STREQUAL "include/lockstep")
    if(NOT header MATCHES "^(lockstep/.*|[a-z_]+)$" AND NOT (file STREQUAL catch_user AND header MATCHES "^catch2/"))
      complain("${header} is neither standard nor public")
    endif()
  elseif(header MATCHES "${llvm_headers}" AND NOT file MATCHES "${llvm_users}")
    complain("${header}: LLVM is only for the JIT and the compiler helper")
  elseif(used AND NOT used STREQUAL folder AND NOT depth_of_${used} LESS depth_of_${folder})
    complain("${header}: ${folder} may not use ${used}")
  endif()
endfunction()

# Another library's type can come in with no header, by being declared.
function(check_public_names)
  file(STRINGS ${ROOT}/${file} lines REGEX "^namespace ")
  list(FILTER lines EXCLUDE REGEX "^namespace (lockstep|detail)[ :]")
  foreach(line IN LISTS lines)
    string(REGEX MATCH "^namespace [^ ]*" name "${line}")
    complain("${name} is not one of ours")
  endforeach()
endfunction()

include(${CMAKE_CURRENT_LIST_DIR}/sources.cmake)
find_sources(files ${ROOT} RELATIVE ${ROOT})
foreach(file IN LISTS files)
  find_folder(folder ${file})
  if(NOT folder)
    complain("its folder is in no layer of ${CMAKE_CURRENT_LIST_FILE}")
    continue()
  endif()
  file(STRINGS ${ROOT}/${file} lines REGEX "^[ \t]*#[ \t]*include")
  foreach(line IN LISTS lines)
    if(line MATCHES "include[ \t]*[<\"]([^>\"]+)")
      check_include(${CMAKE_MATCH_1})
    endif()
  endforeach()
  if(folder STREQUAL "include/lockstep")
    check_public_names()
  endif()
endforeach()

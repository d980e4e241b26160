set(check ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
include(sources.cmake)
find_sources(sources ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS)

add_custom_command(OUTPUT checked
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${check}
  COMMAND ${CMAKE_COMMAND} -E touch checked
  DEPENDS ${check} ${sources}
  COMMENT "Checking the layers"
  VERBATIM)
add_custom_target(lockstep_layers DEPENDS checked)
# Every layer rests on this one, so none is built unless the check passes.
add_dependencies(lockstep_isa lockstep_layers)

# Checks a tree that holds only this line in this file.
function(add_layer_test name file line complaint)
  set(root ${CMAKE_CURRENT_BINARY_DIR}/${name})
  file(CONFIGURE OUTPUT ${root}/${file} CONTENT "${line}\n")
  add_test(NAME layers_${name} COMMAND ${CMAKE_COMMAND} -DROOT=${root} -P ${check})
  set_tests_properties(layers_${name} PROPERTIES PASS_REGULAR_EXPRESSION "CMake Error.*${complaint}")
endfunction()

add_layer_test(below isa/a.cpp [[#include "frontend/b.hpp"]] "isa may not use frontend")
add_layer_test(relative frontend/spirv/a.hpp [[#include "../../emulator/device/b.hpp"]] "may not use emulator/device")
add_layer_test(beside emulator/icd/a.cpp [[ # include <emulator/cli/b.hpp>]] "may not use emulator/cli")
add_layer_test(unlisted emulator/new/a.cpp "" "is in no layer")
add_layer_test(llvm emulator/device/a.cpp [[#include <llvm/IR/Module.h>]] "LLVM is only for")
add_layer_test(public_include include/lockstep/a.hpp [[#include <fmt/core.h>]] "neither standard nor public")
add_layer_test(public_internal include/lockstep/a.hpp [[#include "isa/type.hpp"]] "neither standard nor public")
add_layer_test(public_declaration include/lockstep/a.hpp [[namespace tbb { class task_arena; }]] "not one of ours")

# Apart from the tool, because the benchmark and the tests start processes too.
add_library(lockstep_process STATIC process/process.cpp)
target_link_libraries(lockstep_process PRIVATE fmt::fmt)

find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(LOCKSTEP_EDIT_LIBRARY edit REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp data/*.cpp debug/*.cpp sweep/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(lockstep_cli STATIC ${sources})
target_link_libraries(lockstep_cli PUBLIC lockstep_device lockstep_process PRIVATE lockstep_debug nlohmann_json::nlohmann_json ${LOCKSTEP_EDIT_LIBRARY})
target_compile_definitions(lockstep_cli PUBLIC LOCKSTEP_VERSION="${PROJECT_VERSION}")

file(GLOB tool_sources CONFIGURE_DEPENDS manual/*.cpp parser/*.cpp)
add_executable(lockstep_tool main.cpp ${tool_sources})
set_target_properties(lockstep_tool PROPERTIES OUTPUT_NAME lockstep EXPORT_NAME tool)
target_link_libraries(lockstep_tool PRIVATE lockstep_cli CLI11::CLI11)
# Option parsing is slow to optimise and gains nothing from it.
target_compile_options(lockstep_tool PRIVATE -O0)
add_dependencies(lockstep_tool lockstep_icd)
add_executable(lockstep::tool ALIAS lockstep_tool)
install(TARGETS lockstep_tool EXPORT lockstep RUNTIME DESTINATION bin)

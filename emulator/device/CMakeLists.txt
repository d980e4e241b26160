find_package(TBB REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)  # For its headers only, so that the driver loads no more libraries.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(lockstep_device STATIC ${sources})
target_link_libraries(lockstep_device PUBLIC lockstep_frontend lockstep_check lockstep_jit_loader
  PRIVATE lockstep_debug lockstep_interpreter TBB::tbb Threads::Threads ZLIB::ZLIB nlohmann_json::nlohmann_json)
set_source_files_properties(checks/report_file.cpp PROPERTIES COMPILE_DEFINITIONS LOCKSTEP_VERSION="${PROJECT_VERSION}")
add_dependencies(lockstep_device lockstep_jit)

set(folder ${PROJECT_SOURCE_DIR}/kernels/builtin)
file(GLOB builtin_sources CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*.cl)
set(names)
set(modules)
foreach(source IN LISTS builtin_sources)
  cmake_path(GET source STEM name)
  set(module ${CMAKE_CURRENT_BINARY_DIR}/${name}.spv)
  add_custom_command(OUTPUT ${module}
    COMMAND lockstep-compiler ${source} -o ${module} -cl-std=CL3.0
    DEPENDS lockstep-compiler ${folder}/${source}
    WORKING_DIRECTORY ${folder}
    VERBATIM)
  list(APPEND names ${name})
  list(APPEND modules ${module})
endforeach()
list(JOIN names "," names)
target_sources(lockstep_device PRIVATE ${modules})
set_source_files_properties(builtin_kernels.cpp PROPERTIES
  OBJECT_DEPENDS "${modules}"
  COMPILE_DEFINITIONS "LOCKSTEP_BUILTIN_NAMES=\"${names}\";LOCKSTEP_BUILTIN_FOLDER=\"${CMAKE_CURRENT_BINARY_DIR}\"")

find_package(SPIRV-Headers REQUIRED)
find_package(SPIRV-Tools REQUIRED)

# The built-in library names its functions as the grammar of OpenCL.std does.
find_file(LOCKSTEP_OPENCL_STD_GRAMMAR spirv/unified1/extinst.opencl.std.100.grammar.json REQUIRED)
file(READ ${LOCKSTEP_OPENCL_STD_GRAMMAR} grammar)
string(REGEX MATCHALL "\"opname\" *: *\"[a-z0-9_]+\",[ \n]*\"opcode\" *: *[0-9]+" names "${grammar}")
list(TRANSFORM names REPLACE "^[^:]*: *(\"[a-z0-9_]+\")[^:]*: *([0-9]+)$" "{\\2, \\1},")
list(JOIN names "\n" names)
file(CONFIGURE OUTPUT opencl_std_names.inc CONTENT "${names}\n")

file(GLOB sources CONFIGURE_DEPENDS *.cpp debug/*.cpp shader/*.cpp)
add_library(lockstep_spirv STATIC ${sources})
target_include_directories(lockstep_spirv PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(lockstep_spirv PUBLIC lockstep_isa SPIRV-Headers::SPIRV-Headers PRIVATE SPIRV-Tools-static)

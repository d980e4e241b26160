find_package(Vulkan REQUIRED)

add_library(lockstep_vulkan_host STATIC host.cpp)
target_link_libraries(lockstep_vulkan_host PRIVATE Vulkan::Vulkan fmt::fmt)
target_compile_options(lockstep_vulkan_host PRIVATE -O0)

include("${CMAKE_CURRENT_LIST_DIR}/lockstepTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/lockstepAddTest.cmake")

add_subdirectory(engine)
add_subdirectory(interpreter)
add_subdirectory(jit)
add_subdirectory(check)
add_subdirectory(debug)

add_subdirectory(device)
add_subdirectory(api)
add_subdirectory(icd)
add_subdirectory(cli)

add_subdirectory(package)

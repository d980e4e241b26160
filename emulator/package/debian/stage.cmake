# Turns the installation that CPack has staged into one for Debian.
set(root ${CPACK_TEMPORARY_DIRECTORY})
set(share ${root}/usr/share)

# An ordinary file of the package, so that dpkg itself adds, replaces and removes it. A conffile would outlast the
# driver that it names.
file(WRITE ${root}/etc/OpenCL/vendors/lockstep.icd "/usr/lib/liblockstep-icd.so\n")

# Debian's zsh looks in site-functions only under /usr/local.
file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
execute_process(COMMAND gzip -9 --no-name ${share}/man/man1/lockstep.1 COMMAND_ERROR_IS_FATAL ANY)

# The binaries hold code from these packages, so their notices travel with them.
file(COPY_FILE ${share}/doc/lockstep/LICENSE ${share}/doc/lockstep/copyright)
file(MAKE_DIRECTORY ${share}/doc/lockstep/notices)
foreach(package IN ITEMS glslang-dev libclc-15 libcli11-dev libspirv-cross-c-shared-dev libtomlplusplus-dev
                         libxsimd-dev llvm-22-dev nlohmann-json3-dev spirv-headers spirv-tools)
  file(COPY_FILE /usr/share/doc/${package}/copyright ${share}/doc/lockstep/notices/${package})
endforeach()

# Whatever the umask of whoever builds.
execute_process(COMMAND chmod -R u=rwX,go=rX ${root} COMMAND_ERROR_IS_FATAL ANY)

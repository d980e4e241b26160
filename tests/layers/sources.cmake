# Sets `result` to the product's source files under `root`. The other arguments are for file(GLOB_RECURSE).
function(find_sources result root)
  set(patterns isa/* frontend/* emulator/* include/* kernels/*)
  list(TRANSFORM patterns PREPEND ${root}/)
  file(GLOB_RECURSE files ${ARGN} ${patterns})
  list(FILTER files INCLUDE REGEX "\\.(cpp|hpp|h|def|inc|cl)$")
  set(${result} ${files} PARENT_SCOPE)
endfunction()

// The host's threads may be inside our libraries while it exits, so their static objects are never destroyed:
// --wrap=__cxa_atexit sends each destructor here. It does the same to std::atexit, but not to on_exit.

// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker chooses the name.
extern "C" int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }

// Linked into each of our shared libraries, which live in other people's processes.

// The host's threads may be inside them while it exits, so their static objects are never destroyed:
// --wrap=__cxa_atexit sends each destructor here. It does the same to std::atexit, but not to on_exit.
// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker chooses the name.
extern "C" int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }

// GCC 12's LeakSanitizer misreads a library's thread-local block if that begins 16 bytes into a page, and
// then crashes the host at its exit. No block with this alignment begins there.
[[gnu::used, gnu::retain]] alignas(32) static thread_local char aligns_thread_local_block;

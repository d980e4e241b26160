#include "emulator/device/fork.hpp"

#include <pthread.h>

#include <atomic>

namespace lockstep::device {
namespace {

std::atomic<unsigned> activities = 0;

// These change only while a child has one thread.
bool stranded = false;
unsigned generation = 0;

[[gnu::constructor]] void watch_for_forks() {
  pthread_atfork(nullptr, nullptr, [] {
    stranded |= activities != 0;
    ++generation;
  });
}

}  // namespace

Activity::Activity() { ++activities; }
Activity::~Activity() { --activities; }

bool is_stranded() { return stranded; }

unsigned fork_generation() { return generation; }

}  // namespace lockstep::device

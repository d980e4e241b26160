#pragma once

#include <pthread.h>

#include <memory>
#include <new>
#include <utility>

namespace lockstep::engine {

/// The calling thread's own T, which is freed when the thread ends.
///
/// A host may launch kernels from exit handlers and from destructors, by which time a thread_local T would be
/// gone. exit() leaves the value of a pthread key alone, and an ending thread destroys it last.
template <class T>
T& per_thread() {
  thread_local T* instance = nullptr;
  if (instance != nullptr) return *instance;

  static const pthread_key_t key = [] {
    pthread_key_t created{};
    if (pthread_key_create(&created, [](void*) { delete std::exchange(instance, nullptr); }) != 0)
      throw std::bad_alloc();
    return created;
  }();
  auto made = std::make_unique<T>();
  if (pthread_setspecific(key, made.get()) != 0) throw std::bad_alloc();
  instance = made.release();
  return *instance;
}

}  // namespace lockstep::engine

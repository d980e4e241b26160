#pragma once

#include <cstddef>

#if defined(__SANITIZE_THREAD__)
#include <sanitizer/tsan_interface.h>
#elif defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#endif

// Sanitizers follow the running stack, so they must be told of every switch. An identity starts out as that
// of the running stack, and create() makes it that of a new one. Each leave() is followed by an arrive().

namespace lockstep::device {

#if defined(__SANITIZE_THREAD__)

class StackIdentity {
 public:
  void create(void* /*bottom*/, size_t /*size*/) { fiber_ = __tsan_create_fiber(0); }
  void destroy() const { __tsan_destroy_fiber(fiber_); }
  // A call would return on another fiber than it began on.
  [[gnu::always_inline]] void leave(const StackIdentity& next) { __tsan_switch_to_fiber(next.fiber_, 0); }
  void arrive() const {}

 private:
  void* fiber_ = __tsan_get_current_fiber();
};

#elif defined(__SANITIZE_ADDRESS__)

class StackIdentity {
 public:
  void create(void* bottom, size_t size) { bottom_ = bottom, size_ = size; }
  void destroy() const { __asan_unpoison_memory_region(bottom_, size_); }
  void leave(const StackIdentity& next) {
    left_ = this;
    __sanitizer_start_switch_fiber(&fake_stack_, next.bottom_, next.size_);
  }
  /// Only now are the bounds of the stack that was left given.
  void arrive() const { __sanitizer_finish_switch_fiber(fake_stack_, &left_->bottom_, &left_->size_); }

 private:
  static inline thread_local StackIdentity* left_;
  const void* bottom_ = nullptr;
  size_t size_ = 0;
  void* fake_stack_ = nullptr;
};

#else

struct StackIdentity {
  void create(void* /*bottom*/, size_t /*size*/) {}
  void destroy() const {}
  void leave(const StackIdentity& /*next*/) {}
  void arrive() const {}
};

#endif

}  // namespace lockstep::device

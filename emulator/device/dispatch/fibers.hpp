#pragma once

#include <functional>
#include <memory>
#include <vector>

namespace lockstep::device {

/// Takes turns between the thread's own stack and others, so that a subgroup can wait in the middle of any
/// code, on either engine. Costs nothing until one does.
class Fibers {
 public:
  /// Each new fiber runs `body`, which must not throw.
  explicit Fibers(std::function<void()> body);
  ~Fibers();

  /// Suspends the caller and runs a new fiber. Throws std::bad_alloc.
  void start();
  /// Suspends the caller and resumes the one that has waited longest; false if none waits.
  bool take_turns();

 private:
  struct Context;
  struct Stack;
  static void enter(unsigned high, unsigned low);
  const Context& take_next();
  void switch_to(const Context& next);

  std::function<void()> body_;
  std::vector<const Context*> suspended_;
  std::vector<std::unique_ptr<Stack>> stacks_;
  std::vector<Stack*> idle_;
  Stack* starting_ = nullptr;
};

}  // namespace lockstep::device

#include "emulator/device/dispatch/fibers.hpp"

#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <cstdint>
#include <new>

#include "emulator/device/dispatch/stack_identity.hpp"

namespace lockstep::device {

/// Where a fiber goes on.
struct Fibers::Context {
  StackIdentity identity;
  ucontext_t registers{};
};

/// Only the pages that are touched take memory.
struct Fibers::Stack {
  static constexpr size_t kSize = size_t{2} << 20;

  Stack()
      : memory(mmap(nullptr, kSize, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0)) {
    if (memory == MAP_FAILED) throw std::bad_alloc();
    mprotect(memory, getpagesize(), PROT_NONE);
    first.identity.create(memory, kSize);
  }
  Stack(const Stack&) = delete;
  Stack& operator=(const Stack&) = delete;
  ~Stack() {
    first.identity.destroy();
    munmap(memory, kSize);
  }

  void* memory;
  Context first;
};

Fibers::Fibers(std::function<void()> body) : body_(std::move(body)) {}
Fibers::~Fibers() = default;

void Fibers::start() {
  if (idle_.empty()) {
    idle_.reserve(stacks_.size() + 1);
    idle_.push_back(stacks_.emplace_back(std::make_unique<Stack>()).get());
  }
  suspended_.reserve(stacks_.size() + 1);
  starting_ = idle_.back();
  idle_.pop_back();
  Context& fresh = starting_->first;
  getcontext(&fresh.registers);
  fresh.registers.uc_stack = {.ss_sp = starting_->memory, .ss_size = Stack::kSize};
  fresh.registers.uc_link = nullptr;
  const auto self = reinterpret_cast<uintptr_t>(this);
  makecontext(&fresh.registers, reinterpret_cast<void (*)()>(enter), 2, static_cast<unsigned>(self >> 32),
              static_cast<unsigned>(self));
  switch_to(fresh);
}

void Fibers::enter(unsigned high, unsigned low) {
  Fibers& self = *reinterpret_cast<Fibers*>(uintptr_t{high} << 32 | low);
  Stack* stack = self.starting_;
  stack->first.identity.arrive();
  self.body_();
  self.idle_.push_back(stack);
  // The thread's own stack waits for all the others, so there is a next.
  const Context& next = self.take_next();
  stack->first.identity.leave(next.identity);
  setcontext(&next.registers);
}

bool Fibers::take_turns() {
  if (suspended_.empty()) return false;
  switch_to(take_next());
  return true;
}

const Fibers::Context& Fibers::take_next() {
  const Context* next = suspended_.front();
  suspended_.erase(suspended_.begin());
  return *next;
}

void Fibers::switch_to(const Context& next) {
  Context own;
  suspended_.push_back(&own);
  own.identity.leave(next.identity);
  swapcontext(&own.registers, &next.registers);
  own.identity.arrive();
}

}  // namespace lockstep::device

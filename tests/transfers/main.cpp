// Times the buffer commands against memcpy and memset on the same bytes. Run it under `lockstep exec`.

#include <fmt/core.h>

#include <CL/opencl.hpp>
#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using Action = std::function<void()>;
using Seconds = std::chrono::duration<double>;

constexpr std::array<size_t, 5> kSizes = {64 << 10, 256 << 10, 1 << 20, 16 << 20, 256 << 20};
constexpr size_t kLargestPattern = 128;
constexpr int kRounds = 7;
constexpr size_t kBytesPerRound = 64 << 20;

Seconds time_round(const Action& action, size_t size) {
  const auto start = std::chrono::steady_clock::now();
  for (size_t done = 0; done < kBytesPerRound; done += size) action();
  return std::chrono::steady_clock::now() - start;
}

/// The two take turns, so that both meet the same noise, and the best round of each counts.
double time_ratio(const Action& command, const Action& reference, size_t size) {
  Seconds best_command = Seconds::max();
  Seconds best_reference = Seconds::max();
  for (int round = 0; round < kRounds; ++round) {
    best_reference = std::min(best_reference, time_round(reference, size));
    best_command = std::min(best_command, time_round(command, size));
  }
  return best_command / best_reference;
}

/// Two buffers. The C library works on their mapped memory, so that pages and alignment are alike too.
class Transfers {
 public:
  explicit Transfers(size_t size)
      : size_(size),
        source_(CL_MEM_READ_WRITE, size),
        target_(CL_MEM_READ_WRITE, size),
        source_bytes_(map(source_)),
        target_bytes_(map(target_)) {
    std::iota(source_bytes_, source_bytes_ + size, 1);
  }

  double read() {
    return against_memcpy([&] { queue_.enqueueReadBuffer(source_, CL_TRUE, 0, size_, target_bytes_); });
  }

  double write() {
    return against_memcpy([&] { queue_.enqueueWriteBuffer(target_, CL_TRUE, 0, size_, source_bytes_); });
  }

  double copy() {
    return against_memcpy([&] {
      queue_.enqueueCopyBuffer(source_, target_, 0, 0, size_);
      queue_.finish();
    });
  }

  double fill(size_t pattern_size) {
    const Action command = [&] {
      clEnqueueFillBuffer(queue_(), target_(), source_bytes_, pattern_size, 0, size_, 0, nullptr, nullptr);
      queue_.finish();
    };
    const double ratio = time_ratio(command, [&] { std::memset(target_bytes_, 0xFF, size_); }, size_);
    expect_equal(target_bytes_, source_bytes_, pattern_size);
    expect_equal(target_bytes_, target_bytes_ + pattern_size, size_ - pattern_size);
    return ratio;
  }

 private:
  unsigned char* map(const cl::Buffer& buffer) {
    return static_cast<unsigned char*>(
        queue_.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size_));
  }

  static void expect_equal(const void* a, const void* b, size_t size) {
    if (std::memcmp(a, b, size) != 0) throw std::runtime_error("a command left the wrong bytes");
  }

  double against_memcpy(const Action& command) {
    std::memset(target_bytes_, 0, size_);
    command();
    expect_equal(target_bytes_, source_bytes_, size_);
    return time_ratio(command, [&] { std::memcpy(target_bytes_, source_bytes_, size_); }, size_);
  }

  size_t size_;
  cl::CommandQueue queue_ = cl::CommandQueue::getDefault();
  cl::Buffer source_;
  cl::Buffer target_;
  unsigned char* source_bytes_;
  unsigned char* target_bytes_;
};

void print_table() {
  std::vector<Transfers> columns(kSizes.begin(), kSizes.end());
  const auto print_row = [&](const std::string& name, const std::function<double(Transfers&)>& measure) {
    fmt::print("| {} |", name);
    for (Transfers& column : columns) fmt::print(" {:.2f} |", measure(column));
    fmt::print("\n");
  };
  std::string rule = "|---|";
  fmt::print("| Time, as a multiple of `memcpy` or `memset` |");
  for (const size_t size : kSizes) {
    fmt::print(" {} |",
               size < 1 << 20 ? fmt::format("{} KiB", size >> 10) : fmt::format("{} MiB", size >> 20));
    rule += "---:|";
  }
  fmt::print("\n{}\n", rule);
  print_row("Read", &Transfers::read);
  print_row("Write", &Transfers::write);
  print_row("Copy", &Transfers::copy);
  for (size_t bytes = 1; bytes <= kLargestPattern; bytes *= 2) {
    print_row(fmt::format("Fill, {}-byte pattern", bytes),
              [&](Transfers& column) { return column.fill(bytes); });
  }
}

}  // namespace

int main() {
  try {
    print_table();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}

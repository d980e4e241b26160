#pragma once

namespace lockstep::bench {

/// Resident memory, in MiB, from the moment that this is made.
class MemoryWatch {
 public:
  MemoryWatch();

  /// How far this process has risen at its peak.
  double peak() const;
  /// The peaks of the processes that it has started and that still run. Pages that they share count twice.
  static double helpers();

 private:
  double baseline_;
};

}  // namespace lockstep::bench

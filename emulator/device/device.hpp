#pragma once

#include "emulator/device/checks/checks.hpp"
#include "emulator/device/description.hpp"
#include "emulator/device/dispatch/workers.hpp"
#include "lockstep/config.hpp"

namespace lockstep::device {

/// Where kernels run. Making one starts no thread. Buffers belong to no device: all share the host's memory.
class Device {
 public:
  /// Device number `index` of those that `config` asks for. Throws an InputError for a bad setting.
  explicit Device(const Config& config, unsigned index = 0)
      : description_(describe(config, index)),
        engine_(config.engine),
        workers_(config.threads),
        checks_(config) {}

  /// A device like `parent`, with fewer threads.
  Device(const Device& parent, unsigned threads)
      : description_(parent.description_),
        engine_(parent.engine_),
        workers_(threads),
        checks_(parent.checks_) {}

  const Description& description() const { return description_; }
  Engine engine() const { return engine_; }
  Workers& workers() { return workers_; }

  const Checks& checks() const { return checks_; }

 private:
  Description description_;
  Engine engine_;
  Workers workers_;
  Checks checks_;
};

}  // namespace lockstep::device

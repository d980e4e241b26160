#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/device/dispatch/launch.hpp"
#include "emulator/device/transfer.hpp"
#include "frontend/program.hpp"

// What a sweep compares: a command's launches, and the data that it reads back. The starter creates an empty
// file and names it in kRecordingVariable; without that, the record_ functions do nothing.

namespace lockstep::device {

inline constexpr const char* kRecordingVariable = "LOCKSTEP_RECORDING";

bool is_recording();

/// From here on, each buffer that the kernel may write is known by the name and type of its parameter.
void record_launch(const frontend::Kernel& kernel, const Launch& launch);
/// The host gets these bytes.
void record_read(const void* data, size_t size);

/// The host gets these numbers, which have a name and a type of their own.
void record_values(const std::string& name, const std::string& element, uint64_t components,
                   std::string_view bytes);

enum class Direction { FromHost, OnDevice, ToHost };

/// One to the host is a read. After one on the device, the target is known as the source is.
void record_transfer(Direction direction, const void* target, const void* source, size_t size);
void record_transfer(Direction direction, const PlacedBox& target, const PlacedBox& source);

/// The host can read this memory without a command, so what it holds at its release counts as read.
void record_sharing(Allocation memory);
/// The memory is about to be freed.
void record_release(Allocation memory);

struct Readback {
  std::string name;         ///< "kernel.parameter", or "buffer" if no kernel was given it to write.
  std::string element;      ///< As in KernelParameter; for a struct, its layout.
  uint64_t components = 1;  ///< With the padding of a vector of three.
  uint64_t offset = 0;      ///< Bytes from the start of the buffer.
  uint64_t size = 0;
  uint64_t position = 0;  ///< Of the data in the file.
};

struct Recording {
  std::filesystem::path file;
  uint64_t launches = 0;
  std::map<std::string, unsigned> required_subgroup_sizes;  ///< By kernel.
  std::vector<Readback> readbacks;

  std::string load(const Readback& readback) const;
};

/// An entry that was cut short, by a crash or a timeout, is left out.
Recording read_recording(const std::filesystem::path& file);

}  // namespace lockstep::device

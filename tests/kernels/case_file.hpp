#pragma once

#include <map>
#include <string>
#include <vector>

#include "emulator/device/dispatch/launch.hpp"

// A case file is OpenCL C or SPIR-V text. Its comments that start with "//>" or ";>" say how to run it:
//
//   //> source only             Do not run the file as optimised SPIR-V too.
//   //> run scale 8x2 4x1       Starts a case: the kernel, the global size and the local size.
//   //> in = 1 2 0*14           A parameter's value, by name or position; for local memory, its bytes.
//   //> out -> 2 4 0*14         What a buffer holds afterwards. Without a value it starts as zeros.
//   //> prints some text        A line of output.
//   //> reports some text       The next line draws one diagnostic, which holds this text.
//   //> fails some text         The same, and the command fails.
//
// "0*14" is fourteen zeros. Numbers have the parameter's own type, until a word such as "ushort" changes it.

namespace lockstep::tests {

struct Case {
  std::string kernel;
  device::Range range;
  std::map<std::string, std::string> values;
  std::map<std::string, std::string> results;
  std::string printed;
  std::vector<device::Diagnostic> diagnostics;
};

struct CaseFile {
  std::string text;
  bool is_source_only = false;
  std::vector<Case> cases;
};

CaseFile read_case_file(const std::string& path);

/// The bytes of a list of numbers. A half is given by its bits.
std::vector<uint8_t> encode_numbers(const std::string& list, std::string type);
/// The bytes as a list of numbers, for a message.
std::string decode_numbers(const std::vector<uint8_t>& bytes, const std::string& type);

}  // namespace lockstep::tests

#include <sys/mman.h>

#include <catch2/catch.hpp>
#include <cfenv>
#include <cstring>

#include "emulator/device/error.hpp"
#include "emulator/device/job.hpp"
#include "emulator/device/source_file.hpp"

using namespace lockstep;
using namespace lockstep::device;
using Catch::Contains;

namespace {

Kernel build(const Device& device, const std::string& source, const Device* compiled_for = nullptr) {
  const Description& target = (compiled_for ? *compiled_for : device).description();
  return {std::make_shared<Program>(device.description(), compile(target, {.source = source}).binary), "k"};
}

/// Runs a kernel whose only parameter is a buffer of one int, and returns that.
int run(const std::shared_ptr<Device>& device, const Kernel& kernel, const Range& range = {}) {
  const auto out = Buffer::allocate(device->description(), sizeof(int));
  Arguments arguments(kernel);
  arguments.set_buffer(0, out);
  const LaunchResult launch = Job(device, kernel, arguments, range).run();
  REQUIRE(launch.diagnostics.empty());
  int result = 0;
  std::memcpy(&result, out->data(), sizeof result);
  return result;
}

std::shared_ptr<Device> imitate(const char* profile) {
  return std::make_shared<Device>(Config{.profile = profile});
}

std::string stored_sample() { return read_file(SOURCE_DIR "/format_1.bin"); }

}  // namespace

// The sample is `kernel void k(global int* out) { *out = 42; }`. Never make it again: add one for a new
// format.
TEST_CASE("a binary in format 1 still runs, and is written the same way") {
  const std::string bytes = stored_sample();
  const auto device = imitate("");
  const Binary binary = read_binary(bytes);
  CHECK(run(device, {std::make_shared<Program>(device->description(), binary), "k"}) == 42);
  CHECK(write_binary(binary) == bytes);
}

TEST_CASE("any cut or changed byte in a binary is noticed") {
  const std::string bytes = stored_sample();
  REQUIRE(!bytes.empty());
  for (size_t i = 0; i < bytes.size(); ++i) {
    std::string changed = bytes;
    changed[i] ^= 0x10;
    REQUIRE_THROWS_AS(read_binary(changed), device::Error);
    REQUIRE_THROWS_AS(read_binary(bytes.substr(0, i)), device::Error);
  }
}

TEST_CASE("a binary past a limit is neither read nor written") {
  const size_t size = kMaxBinarySize + 1;
  void* untouched =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  REQUIRE(untouched != MAP_FAILED);
  std::ranges::copy(stored_sample(), static_cast<char*>(untouched));
  CHECK_THROWS_WITH(read_binary({static_cast<char*>(untouched), size}), Contains("1073741824 bytes"));
  munmap(untouched, size);

  Binary binary;
  binary.modules.resize(65536);
  CHECK(read_binary(write_binary(binary)).modules.size() == 65536);
  binary.modules.emplace_back();
  CHECK_THROWS_WITH(write_binary(binary), Contains("65536 modules"));
}

TEST_CASE("GLSL and SPIR-V text are read alike in any rounding mode") {
  const auto translate = [] {
    const char* glsl = "#version 450\nlayout(binding = 0) buffer B { float x; };\nvoid main() { x = 0.7; }";
    const char* text = "%float = OpTypeFloat 32\n%x = OpConstant %float 0.7";
    return std::array{compile_glsl({glsl, "a.comp"}, "").binary.modules,
                      read_compiled("a.spvasm", text)->modules};
  };
  const auto expected = translate();
  std::fesetround(FE_UPWARD);
  const auto actual = translate();
  std::fesetround(FE_TONEAREST);
  CHECK((actual[0] == expected[0]));
  CHECK((actual[1] == expected[1]));
}

TEST_CASE("a required subgroup size wins if the device lists it") {
  const char* source = R"(__attribute__((intel_reqd_sub_group_size(8)))
      kernel void k(global int* out) { *out = get_max_sub_group_size(); })";
  const auto intel = imitate("intel");
  CHECK(run(intel, build(*intel, source)) == 8);
  CHECK_THROWS_WITH(build(*imitate("amd-rdna"), source), Contains("kernel k requires") && Contains("32, 64"));
}

TEST_CASE("a profile's limits are enforced") {
  const char* large_tile = R"(kernel void k(global int* out) {
      local int tile[10000];
      tile[*out] = 7;
      *out = tile[0];
    })";
  const auto nvidia = imitate("nvidia");
  const auto apple = imitate("apple");
  CHECK(run(nvidia, build(*nvidia, large_tile)) == 7);
  CHECK_THROWS_WITH(run(apple, build(*apple, large_tile)), Contains("40000") && Contains("32768"));

  const auto amd = imitate("amd-gcn");
  const std::string plain = "kernel void k(global int* out) { atomic_inc(out); }";
  const Range large_group{.global = {512, 1, 1}, .local = Size3{512, 1, 1}};
  CHECK_THROWS_WITH(run(amd, build(*amd, plain), large_group), Contains("limit of 256"));
  CHECK(run(amd, build(*amd, "__attribute__((reqd_work_group_size(512, 1, 1))) " + plain), large_group) ==
        512);
}

TEST_CASE("a feature that the profile lacks is refused, in source and in a module") {
  const char* source = "kernel void k(global double* out) { *out += 1; }";
  const auto apple = imitate("apple");
  CHECK_THROWS_WITH(build(*apple, source), Contains("fp64"));
  CHECK_THROWS_WITH(build(*apple, source, imitate("").get()), Contains("Float64"));
  CHECK(run(apple, build(*apple, "kernel void k(global int* out) { *out = sin(1.5) * 10; }")) == 9);
}

TEST_CASE("messages about arguments name the kernel and the parameter") {
  const auto device = imitate("");
  const Kernel kernel = build(*device, "kernel void k(global int* out, float scale) {}");
  Arguments arguments(kernel);
  const double wide = 1;
  CHECK_THROWS_WITH(arguments.set_value(1, &wide, sizeof wide),
                    "argument 1 (scale) of kernel k has 4 bytes, not 8");
  CHECK_THROWS_WITH(arguments.set_local(0, 4),
                    "argument 0 (out) of kernel k takes a buffer, not local memory");
  CHECK_THROWS_WITH(Job(device, kernel, arguments, {}), "argument 0 (out) of kernel k has not been set");
  arguments.set_buffer(0, Buffer::allocate(device->description(), 4));
  CHECK_THROWS_WITH(Job(device, kernel, arguments, {}), Contains("(out) of kernel k has been released"));
  CHECK_THROWS_WITH(kernel.program().find_kernel("j"), "there is no kernel 'j': the program has k");
}

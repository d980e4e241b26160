#include <algorithm>
#include <bit>
#include <numeric>

#include "tests/icd/session.hpp"

namespace {

/// Small whole numbers, whose sums and products are exact in any order.
Ints pattern(size_t count) {
  Ints values(count);
  for (size_t i = 0; i < count; ++i) values[i] = static_cast<int>(i * 7 % 11) - 4;
  return values;
}

Ints as_floats(Ints values) {
  for (int& value : values) value = std::bit_cast<int>(static_cast<float>(value));
  return values;
}

struct BuiltIns : Session {
  cl::Program create(const char* names) const { return {context, devices, names}; }

  template <class... Arguments>
  cl::Kernel kernel(const char* name, const Arguments&... arguments) const {
    cl::Kernel made(create(name), name);
    cl_uint index = 0;
    (made.setArg(index++, arguments), ...);
    return made;
  }
};

}  // namespace

TEST_CASE_METHOD(BuiltIns, "a program has the built-in kernels that were named, on all its devices") {
  const std::string offered = devices[0].getInfo<CL_DEVICE_BUILT_IN_KERNELS>();
  CHECK(offered == "copy;fill;matrix_multiply;reduce;scan;transpose");
  CHECK(devices[0].getInfo<CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION>().size() == 6);
  CHECK(create(offered.c_str()).getInfo<CL_PROGRAM_KERNEL_NAMES>() == offered);

  const cl::Program program = create("scan; fill;scan");
  CHECK(program.getInfo<CL_PROGRAM_KERNEL_NAMES>() == "scan;fill");
  CHECK(refusal([&] { std::ignore = cl::Kernel(program, "copy"); }) == CL_INVALID_KERNEL_NAME);
  CHECK(refusal([&] { check(clBuildProgram(program(), 0, nullptr, "", nullptr, nullptr)); }) ==
        CL_INVALID_OPERATION);
  CHECK(refusal([&] { create("fill;sort"); }) == CL_INVALID_VALUE);
  CHECK(refusal([&] { create(""); }) == CL_INVALID_VALUE);

  const cl::Buffer out = buffer(Ints(3));
  for (const cl::Device& device : devices) {
    const int value = device == devices[0] ? 4 : 5;
    const cl::Kernel fill = kernel("fill", out, value);
    size_t most[3] = {};
    fill.getWorkGroupInfo(device, CL_KERNEL_GLOBAL_WORK_SIZE, &most);
    CHECK(most[0] > 0);
    queue = cl::CommandQueue(context, device);
    launch(fill, 3);
    CHECK(read(out) == Ints(3, value));
  }
}

TEST_CASE_METHOD(BuiltIns, "built-in kernels copy, transpose and multiply", "[kernels][builtin]") {
  constexpr cl_uint kRows = 19;
  constexpr cl_uint kColumns = 37;
  constexpr cl_uint kDepth = 23;
  const Ints values = pattern(size_t{kRows} * kColumns);
  const cl::Buffer in = buffer(values);
  const cl::Buffer out = buffer(Ints(values.size()));
  launch(kernel("copy", in, out), values.size());
  CHECK(read(out) == values);

  const Ints a = pattern(size_t{kRows} * kDepth);
  const Ints b = pattern(size_t{kDepth} * kColumns);
  Ints transposed(values.size());
  Ints product(values.size());
  for (size_t y = 0; y < kRows; ++y) {
    for (size_t x = 0; x < kColumns; ++x) {
      transposed[x * kRows + y] = values[y * kColumns + x];
      for (size_t i = 0; i < kDepth; ++i)
        product[y * kColumns + x] += a[y * kDepth + i] * b[i * kColumns + x];
    }
  }
  launch(kernel("transpose", in, out, kRows, kColumns), {40, 24}, {8, 8});
  CHECK(read(out) == transposed);
  const cl::Buffer left = buffer(as_floats(a));
  const cl::Buffer right = buffer(as_floats(b));
  launch(kernel("matrix_multiply", left, right, out, kRows, kColumns, kDepth), {kColumns + 1, kRows + 1});
  CHECK(read(out) == as_floats(product));
}

TEST_CASE_METHOD(BuiltIns, "built-in kernels sum and scan rows with groups of any size",
                 "[kernels][builtin]") {
  constexpr size_t kRows = 3;
  constexpr cl_uint kLength = 301;
  const size_t local = GENERATE(1, 37, 256);
  const Ints values = pattern(kRows * kLength);
  Ints prefixes(values.size());
  Ints sums;
  for (size_t start = 0; start < values.size(); start += kLength) {
    std::partial_sum(&values[start], &values[start] + kLength, &prefixes[start]);
    sums.push_back(prefixes[start + kLength - 1]);
  }
  const cl::Buffer data = buffer(as_floats(values));
  const cl::Buffer out = buffer(Ints(kRows));
  launch(kernel("reduce", data, out, kLength), kRows * local, local);
  CHECK(read(out) == as_floats(sums));
  launch(kernel("scan", data, data, kLength), kRows * local, local);
  CHECK(read(data) == as_floats(prefixes));
}

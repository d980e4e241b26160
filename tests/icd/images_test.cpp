#include <fmt/core.h>

#include "tests/icd/session.hpp"

using Bytes = std::vector<uint8_t>;
using Floats = std::vector<float>;
using Triple = std::array<size_t, 3>;

namespace {

const cl::ImageFormat kRed(CL_R, CL_FLOAT);

class ImageSession : public Session {
 public:
  cl::Memory image(const cl_image_format& format, const cl_image_desc& description, void* host = nullptr,
                   cl_mem_flags flags = 0) const {
    cl_int code = CL_SUCCESS;
    if (host != nullptr && !(flags & CL_MEM_USE_HOST_PTR)) flags |= CL_MEM_COPY_HOST_PTR;
    const cl::Memory made(clCreateImage(context(), flags, &format, &description, host, &code), false);
    check(code);
    return made;
  }

  template <class T>
  std::vector<T> texels(const cl::Memory& image, const Triple& region, size_t count,
                        const Triple& origin = {}) const {
    std::vector<T> values(count);
    check(clEnqueueReadImage(queue(), image(), CL_TRUE, origin.data(), region.data(), 0, 0, values.data(), 0,
                             nullptr, nullptr));
    return values;
  }

  /// The value of a float expression for each `i` below `count`.
  template <class... Arguments>
  Floats evaluate(const std::string& parameters, const std::string& expression, size_t count,
                  const Arguments&... arguments) const {
    const cl::Buffer out = buffer(Ints(count));
    launch(bind(build(fmt::format(
                    "kernel void k(global float* out, {}) {{ int i = get_global_id(0); out[i] = {}; }}",
                    parameters, expression)),
                out, arguments...),
           count);
    Floats values(count);
    queue.enqueueReadBuffer(out, CL_TRUE, 0, count * sizeof(float), values.data());
    return values;
  }
};

}  // namespace

TEST_CASE_METHOD(ImageSession, "each addressing mode picks its texels, with and without a filter",
                 "[kernels]") {
  Floats values = {10, 20, 30, 40};
  const cl::Memory line = image(kRed, {CL_MEM_OBJECT_IMAGE1D, 4}, values.data());
  const auto sample = [&](cl_addressing_mode mode, cl_filter_mode filter) {
    return evaluate("image1d_t line, sampler_t s", "read_imagef(line, s, (2 * i - 2) / 4.0f).x", 5, line,
                    cl::Sampler(context, CL_TRUE, mode, filter));
  };
  CHECK(sample(CL_ADDRESS_CLAMP, CL_FILTER_NEAREST) == Floats{0, 10, 30, 0, 0});
  CHECK(sample(CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST) == Floats{10, 10, 30, 40, 40});
  CHECK(sample(CL_ADDRESS_REPEAT, CL_FILTER_NEAREST) == Floats{30, 10, 30, 10, 30});
  CHECK(sample(CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_NEAREST) == Floats{30, 10, 30, 40, 30});
  CHECK(sample(CL_ADDRESS_CLAMP, CL_FILTER_LINEAR) == Floats{0, 5, 25, 20, 0});
  CHECK(sample(CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR) == Floats{10, 10, 25, 40, 40});
  CHECK(sample(CL_ADDRESS_REPEAT, CL_FILTER_LINEAR) == Floats{25, 25, 25, 25, 25});
  CHECK(sample(CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_LINEAR) == Floats{25, 10, 25, 40, 25});
}

TEST_CASE_METHOD(ImageSession, "a filter blends the slices of a volume but not the layers of an array",
                 "[kernels]") {
  Floats values = count_from<float>(0, 8);
  const cl::Memory volume = image(kRed, {CL_MEM_OBJECT_IMAGE3D, 2, 2, 2}, values.data());
  const cl::Memory planes = image(kRed, {CL_MEM_OBJECT_IMAGE2D_ARRAY, 2, 2, 0, 2}, values.data());
  const cl::Memory lines = image(kRed, {CL_MEM_OBJECT_IMAGE1D_ARRAY, 2, 0, 0, 4}, values.data());
  const std::string read = "read_imagef(x, CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP_TO_EDGE, ";
  CHECK(evaluate("image3d_t x", read + "(float4)(1, 1, i, 0)).x", 3, volume) == Floats{1.5, 3.5, 5.5});
  CHECK(evaluate("image2d_array_t x", read + "(float4)(1, 1, i, 0)).x", 3, planes) == Floats{1.5, 5.5, 5.5});
  CHECK(evaluate("image1d_array_t x", read + "(float2)(1, i + 0.5f)).x", 3, lines) == Floats{0.5, 4.5, 4.5});
}

TEST_CASE_METHOD(ImageSession, "images and samplers are passed to functions", "[kernels]") {
  Ints values = {7};
  const cl::Buffer out = buffer(Ints(2));
  launch(bind(build(R"(
    const sampler_t kBorder = CLK_ADDRESS_CLAMP;
    int beside(image1d_t line, sampler_t s) { return read_imagei(line, s, 1).x; }
    kernel void k(global int2* out, image1d_t line, sampler_t s) {
      *out = (int2)(beside(line, s), beside(line, kBorder));
    })"),
              out, image({CL_R, CL_SIGNED_INT32}, {CL_MEM_OBJECT_IMAGE1D, 1}, values.data()),
              cl::Sampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST)));
  CHECK(read(out) == Ints{7, 0});
}

TEST_CASE_METHOD(ImageSession, "a texel's bits become the colour that its format says", "[kernels]") {
  const auto color = [&](cl_channel_order order, cl_channel_type type, Bytes bytes, char suffix = 'f') {
    return evaluate("image2d_t x", fmt::format("read_image{}(x, (int2)0)[i]", suffix), 4,
                    image({order, type}, {CL_MEM_OBJECT_IMAGE2D, 1, 1}, bytes.data(), CL_MEM_READ_ONLY));
  };
  CHECK(color(CL_BGRA, CL_UNORM_INT8, {0, 51, 255, 7}) == Floats{1, 0.2F, 0, 7 / 255.0F});
  CHECK(color(CL_RG, CL_SNORM_INT8, {0x80, 0x7F}) == Floats{-1, 1, 0, 1});
  CHECK(color(CL_LUMINANCE, CL_HALF_FLOAT, {0, 0xC0}) == Floats{-2, -2, -2, 1});
  CHECK(color(CL_RGB, CL_UNORM_SHORT_565, {0x1F, 0xF8}) == Floats{1, 0, 1, 1});
  CHECK(color(CL_RA, CL_SIGNED_INT16, {0xFE, 0xFF, 3, 0}, 'i') == Floats{-2, 0, 0, 3});
  CHECK_THAT(color(CL_sRGBA, CL_UNORM_INT8, {0, 128, 255, 51}),
             Catch::Approx(Floats{0, 0.2158605F, 1, 0.2F}));
}

TEST_CASE_METHOD(ImageSession, "a kernel's write and a fill agree in every writable format", "[kernels]") {
  cl::Kernel kernel = bind(build(R"(
    kernel void k(write_only image2d_t x, float4 color) {
      const int type = get_image_channel_data_type(x);
      if (type >= CLK_SIGNED_INT8 && type <= CLK_UNSIGNED_INT32) write_imagei(x, (int2)0, as_int4(color));
      else write_imagef(x, (int2)0, color);
    })"));
  std::vector<cl::ImageFormat> formats;
  context.getSupportedImageFormats(CL_MEM_WRITE_ONLY, CL_MEM_OBJECT_IMAGE2D, &formats);
  REQUIRE(formats.size() > 50);
  const cl_float4 color = {{0.3F, -0.6F, 7, 0}};
  kernel.setArg(1, color);
  for (const cl::ImageFormat& format : formats) {
    CAPTURE(format.image_channel_order, format.image_channel_data_type);
    const cl::Image2D written(context, 0, format, 1, 1), filled(context, 0, format, 1, 1);
    kernel.setArg(0, written);
    launch(kernel);
    queue.enqueueFillImage(filled, color, Triple{}, Triple{1, 1, 1});
    CHECK(texels<uint8_t>(written, {1, 1, 1}, 16) == texels<uint8_t>(filled, {1, 1, 1}, 16));
  }
}

TEST_CASE_METHOD(ImageSession, "positions outside an image touch nothing, not even its padding",
                 "[kernels]") {
  const cl::Buffer memory = buffer(count_from<int>(1, 8));
  cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, 2, 2, 0, 0, 3 * sizeof(int)};
  description.buffer = memory();
  launch(bind(build(R"(
    kernel void k(read_write image2d_t x) {
      const int2 at = (int2)(get_global_id(0), get_global_id(1)) - 2;
      const int far = read_imagei(x, (int2)(INT_MAX, INT_MIN)).x + read_imagei(x, (int2)(2, 0)).x;
      write_imagei(x, at, far - read_imagei(x, at));
    })"),
              image({CL_R, CL_SIGNED_INT32}, description)),
         {6, 6});
  CHECK(read(memory) == Ints{-1, -2, 3, -4, -5, 6, 7, 8});
  CHECK(take_messages().empty());
}

TEST_CASE_METHOD(ImageSession, "kernels write volumes, depths and buffers, and ask for their sizes",
                 "[kernels]") {
  const cl::Memory volume = image({CL_R, CL_UNSIGNED_INT8}, {CL_MEM_OBJECT_IMAGE3D, 2, 1, 3});
  const cl::Memory depths = image({CL_DEPTH, CL_UNORM_INT16}, {CL_MEM_OBJECT_IMAGE2D_ARRAY, 1, 1, 0, 2});
  const cl::Buffer memory = buffer(Ints(4));
  cl_image_desc description{CL_MEM_OBJECT_IMAGE1D_BUFFER, 1};
  description.buffer = memory();
  launch(bind(build(R"(
    kernel void k(write_only image3d_t volume, write_only image2d_array_depth_t depths, write_only image1d_buffer_t sizes) {
      write_imageui(volume, (int4)(1, 0, 2, 0), 300);
      write_imagef(depths, (int4)(0, 0, 1, 0), 1.0f);
      write_imagei(sizes, 0, (int4)(get_image_dim(volume).xz, get_image_array_size(depths), get_image_channel_order(depths)));
    })"),
              volume, depths, image({CL_RGBA, CL_SIGNED_INT32}, description)));
  CHECK(texels<uint8_t>(volume, {2, 1, 3}, 6) == Bytes{0, 0, 0, 0, 0, 255});
  CHECK(read(memory) == Ints{2, 3, 2, CL_DEPTH});
  CHECK(evaluate("image2d_array_depth_t x", "read_imagef(x, (int4)(0, 0, i, 0))", 2, depths) == Floats{0, 1});
}

TEST_CASE_METHOD(ImageSession, "a subgroup reads and writes blocks of an image", "[kernels]") {
  Ints values = count_from<int>(0, 8);
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, 4, 2};
  const cl::Memory to = image({CL_RGBA, CL_UNORM_INT8}, description);
  launch(bind(build(R"(
    __attribute__((intel_reqd_sub_group_size(4))) kernel void k(image2d_t from, write_only image2d_t to) {
      intel_sub_group_block_write2(to, (int2)(4, 0), intel_sub_group_block_read2(from, (int2)(8, 0)));
    })"),
              image({CL_RGBA, CL_UNORM_INT8}, description, values.data()), to),
         4, 4);
  CHECK(texels<int>(to, {4, 2, 1}, 8) == Ints{0, 2, 3, 3, 0, 6, 7, 7});
}

TEST_CASE_METHOD(ImageSession, "the host copies and maps regions of images") {
  Floats values = count_from<float>(0, 12);
  const cl::Image1DArray lines(context, CL_MEM_USE_HOST_PTR, kRed, 3, 3, 4 * sizeof(float), values.data());
  CHECK(texels<float>(lines, {2, 2, 1}, 4, {1, 1, 0}) == Floats{5, 6, 9, 10});

  const cl::Image2D plane(context, 0, kRed, 3, 2);
  queue.enqueueCopyImage(lines, plane, Triple{0, 2, 0}, Triple{0, 1, 0}, Triple{3, 1, 1});
  const cl::Buffer between = buffer(Ints(3));
  queue.enqueueCopyImageToBuffer(lines, between, Triple{2, 0, 0}, Triple{1, 2, 1}, sizeof(float));
  queue.enqueueCopyBufferToImage(between, plane, sizeof(float), Triple{1, 0, 0}, Triple{2, 1, 1});
  queue.enqueueWriteImage(plane, CL_TRUE, Triple{}, Triple{1, 1, 1}, 0, 0, &values[11]);
  CHECK(texels<float>(plane, {3, 2, 1}, 6) == Floats{11, 2, 6, 8, 9, 10});

  size_t row_pitch = 0, slice_pitch = 0;
  void* mapped = queue.enqueueMapImage(lines, CL_TRUE, CL_MAP_READ, Triple{1, 2, 0}, Triple{1, 1, 1},
                                       &row_pitch, &slice_pitch);
  CHECK(mapped == &values[9]);
  CHECK(slice_pitch == 4 * sizeof(float));
  queue.enqueueUnmapMemObject(lines, mapped);
  CHECK(lines.getInfo<CL_MEM_TYPE>() == CL_MEM_OBJECT_IMAGE1D_ARRAY);
  CHECK(lines.getImageInfo<CL_IMAGE_ARRAY_SIZE>() == 3);
  CHECK(lines.getImageInfo<CL_IMAGE_HEIGHT>() == 0);
  queue.finish();
}

TEST_CASE_METHOD(ImageSession, "invalid calls on images and samplers get their codes") {
  const cl_image_desc square{CL_MEM_OBJECT_IMAGE2D, 4, 4};
  Floats values(16);
  CHECK(refusal([&] { image({CL_RGB, CL_FLOAT}, square); }) == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  const cl::ImageFormat srgb(CL_sRGBA, CL_UNORM_INT8);
  CHECK(refusal([&] { cl::Image2D(context, CL_MEM_WRITE_ONLY, srgb, 4, 4); }) ==
        CL_IMAGE_FORMAT_NOT_SUPPORTED);
  const cl::Image2D encoded(context, CL_MEM_READ_WRITE, srgb, 4, 4);
  CHECK_NOTHROW(bind(build("kernel void k(read_only image2d_t x) {}"), encoded));
  CHECK(refusal([&] { bind(build("kernel void k(write_only image2d_t x) {}"), encoded); }) ==
        CL_INVALID_ARG_VALUE);
  CHECK(refusal([&] { image(kRed, {CL_MEM_OBJECT_IMAGE2D, 4, 1 << 20}); }) == CL_INVALID_IMAGE_SIZE);
  CHECK(refusal([&] { image(kRed, {CL_MEM_OBJECT_IMAGE1D_BUFFER, 4}); }) == CL_INVALID_IMAGE_DESCRIPTOR);
  CHECK(refusal([&] { image(kRed, {CL_MEM_OBJECT_IMAGE2D, 4, 2, 0, 0, 18}, values.data()); }) ==
        CL_INVALID_IMAGE_DESCRIPTOR);
  CHECK(refusal([&] { cl::Sampler(context, CL_TRUE, 0, CL_FILTER_LINEAR); }) == CL_INVALID_VALUE);

  const cl::Image2D plane(context, CL_MEM_WRITE_ONLY, kRed, 4, 4), other(context, 0, {CL_A, CL_FLOAT}, 4, 4);
  const auto copy_to = [&](const cl::Image& target) {
    queue.enqueueCopyImage(plane, target, Triple{}, Triple{1, 1, 0}, Triple{2, 2, 1});
  };
  CHECK(refusal([&] { copy_to(other); }) == CL_IMAGE_FORMAT_MISMATCH);
  CHECK(refusal([&] { copy_to(plane); }) == CL_MEM_COPY_OVERLAP);
  CHECK(refusal([&] { texels<float>(plane, {2, 1, 1}, 2, {SIZE_MAX, 0, 0}); }) == CL_INVALID_VALUE);
  CHECK(refusal([&] { texels<float>(buffer({1}), {1, 1, 1}, 1); }) == CL_INVALID_MEM_OBJECT);

  cl::Kernel kernel = bind(build("kernel void k(image2d_t x, image3d_t y, sampler_t s, global int* p) {}"));
  CHECK(refusal([&] { kernel.setArg(0, plane); }) == CL_INVALID_ARG_VALUE);
  CHECK(refusal([&] { kernel.setArg(0, buffer({1})); }) == CL_INVALID_MEM_OBJECT);
  CHECK(refusal([&] { kernel.setArg(1, other); }) == CL_INVALID_ARG_VALUE);
  CHECK(refusal([&] { kernel.setArg(2, other); }) == CL_INVALID_SAMPLER);
  CHECK(refusal([&] { kernel.setArg(3, other); }) == CL_INVALID_ARG_VALUE);
}

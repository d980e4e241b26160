#include "expect.hpp"

// DPC++ implements the images of SYCL 1.2.1, under the aspect ext_intel_legacy_image.

int main() {
  sycl::queue queue;
  std::vector<sycl::float4> ramp(8 * 8);
  for (size_t i = 0; i < ramp.size(); ++i) ramp[i] = sycl::float4(i % 8, i / 8, 0, 1);
  std::vector<uint8_t> bytes(4 * 7 * 7);
  std::vector<uint8_t> grey = {188, 188, 188, 255};
  Shared<float> linear(1, queue);
  {
    using enum sycl::image_channel_order;
    using enum sycl::image_channel_type;
    sycl::image<2> source(ramp.data(), rgba, fp32, {8, 8});
    sycl::image<2> target(bytes.data(), rgba, unsigned_int8, {7, 7});
    sycl::image<2> encoded(grey.data(), ext_oneapi_srgba, unorm_int8, {1, 1});
    sycl::sampler blend(sycl::coordinate_normalization_mode::unnormalized,
                        sycl::addressing_mode::clamp_to_edge, sycl::filtering_mode::linear);
    queue.submit([&](sycl::handler& handler) {
      const auto in = source.get_access<sycl::float4, sycl::access_mode::read>(handler);
      const auto out = target.get_access<sycl::uint4, sycl::access_mode::write>(handler);
      handler.parallel_for(sycl::range(7, 7), [=](sycl::id<2> id) {
        const sycl::float4 between = in.read(sycl::float2(id[0] + 1, id[1] + 1), blend);
        out.write(sycl::int2(id[0], id[1]), (between * 2 + in.get_range()[0]).convert<unsigned>());
      });
    });
    queue
        .submit([&](sycl::handler& handler) {
          const auto in = encoded.get_access<sycl::float4, sycl::access_mode::read>(handler);
          handler.single_task([=, out = linear.data()] { *out = in.read(sycl::int2(0, 0)).x(); });
        })
        .wait();
  }
  expect_each("a filtered image", bytes, bytes.size(), [](size_t i) {
    const size_t channels[] = {i / 4 % 7 * 2 + 1, i / 28 * 2 + 1, 0, 2};
    return channels[i % 4] + 8;
  });
  expect(std::abs(linear[0] - 0.503F) < 0.002F, "an sRGB image");
  return verdict();
}

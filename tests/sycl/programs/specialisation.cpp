#include "expect.hpp"

// This header compiles only after sycl.hpp.
#include <sycl/ext/oneapi/experimental/alloca.hpp>

struct Filter {
  bool is_on;
  float weights[3];
  sycl::long2 bias;
};

constexpr sycl::specialization_id<int> kLength(4);
constexpr sycl::specialization_id<double> kScale(1.5);
constexpr sycl::specialization_id<Filter> kFilter(Filter{false, {1, 2, 3}, {0, 0}});

class Weigh;

namespace {

/// `configure` sets constants on the handler, or gives it a bundle.
double weigh(sycl::queue& queue, const std::function<void(sycl::handler&)>& configure) {
  Shared<double> result(1, queue);
  queue
      .submit([&](sycl::handler& handler) {
        configure(handler);
        handler.single_task<Weigh>([out = result.data()](sycl::kernel_handler constants) {
          const Filter filter = constants.get_specialization_constant<kFilter>();
          for (int i = 0; i < constants.get_specialization_constant<kLength>(); ++i)
            *out += filter.weights[i % 3];
          *out =
              *out * constants.get_specialization_constant<kScale>() + (filter.is_on ? filter.bias.y() : 0);
        });
      })
      .wait();
  return result[0];
}

void through_the_handler(sycl::queue& queue) {
  expect(weigh(queue, [](sycl::handler&) {}) == 10.5, "default values");
  expect(weigh(queue,
               [](sycl::handler& handler) {
                 handler.set_specialization_constant<kLength>(2);
                 handler.set_specialization_constant<kFilter>({true, {10, 20, 30}, {0, 7}});
               }) == 52,
         "values set on a handler");
}

void through_bundles(sycl::queue& queue) {
  const sycl::kernel_id id = sycl::get_kernel_id<Weigh>();
  auto input = sycl::get_kernel_bundle<sycl::bundle_state::input>(queue.get_context(), {id});
  input.set_specialization_constant<kScale>(-2);
  for (const auto& bundle : {sycl::build(input), sycl::link(sycl::compile(input))}) {
    expect(weigh(queue, [&](sycl::handler& handler) { handler.use_kernel_bundle(bundle); }) == -14,
           "a value set on a bundle");
    using namespace sycl::info::kernel_device_specific;
    const sycl::kernel kernel = bundle.get_kernel(id);
    expect(kernel.get_info<work_group_size>(queue.get_device()) >=
               kernel.get_info<max_sub_group_size>(queue.get_device()),
           "a kernel's limits");
  }
}

void array_of_a_constant_length(sycl::queue& queue) {
  Shared<int> results(16, queue);
  queue
      .submit([&](sycl::handler& handler) {
        handler.set_specialization_constant<kLength>(50);
        handler.parallel_for(16, [out = results.data()](sycl::item<1> item, sycl::kernel_handler constants) {
          const auto squares =
              sycl::ext::oneapi::experimental::private_alloca<int, kLength, sycl::access::decorated::no>(
                  constants);
          for (int i = 0; i < constants.get_specialization_constant<kLength>(); ++i) squares[i] = i * i;
          out[item] = squares[3 * item[0]];
        });
      })
      .wait();
  expect_each("private_alloca", results, 16, [](size_t i) { return 9 * i * i; });
}

}  // namespace

int main() {
  sycl::queue queue;
  through_the_handler(queue);
  through_bundles(queue);
  array_of_a_constant_length(queue);
  return verdict();
}

#include <sycl/sycl.hpp>

// The test compares what this prints.

int main() {
  sycl::queue queue(sycl::property::queue::in_order{});
  queue
      .submit([&](sycl::handler& handler) {
        sycl::stream out(1024, 256, handler);
        handler.single_task([=] {
          out << "stream " << -42 << ' ' << 2.5F << ' ' << 0.125 << ' ' << sycl::half(3) << ' ' << true << ' '
              << sycl::int3(1, 2, 3) << ' ' << sycl::hex << sycl::showbase << 255U << sycl::endl;
        });
      })
      .wait();
  queue
      .submit([&](sycl::handler& handler) {
        sycl::stream out(4096, 64, handler);
        handler.parallel_for(sycl::nd_range<1>(8, 4), [=](sycl::nd_item<1> item) {
          out << "item " << item.get_global_id() << sycl::endl;
        });
      })
      .wait();
  queue
      .single_task([] {
        sycl::ext::oneapi::experimental::printf("printf %d %.2f %s %lu\n", 7, 1.5F, "text", 1UL << 40);
      })
      .wait();
}

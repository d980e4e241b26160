#include <cstdio>
#include <sycl/sycl.hpp>

int main() {
  sycl::queue queue;
  int* data = sycl::malloc_shared<int>(8, queue);
  for (int i = 0; i < 8; ++i) data[i] = i;
  queue.parallel_for<class EvenOdd>(sycl::nd_range<1>(8, 8), [=](sycl::nd_item<1> item) {
    int i = item.get_global_id(0);
    int value = data[i];
    if (i % 2 == 0) {
      value = value * 2;
    } else {
      value = -value;
    }
    data[i] = value;
  });
  queue.wait();
  for (int i = 0; i < 8; ++i) std::printf("%d%c", data[i], i < 7 ? ' ' : '\n');
  sycl::free(data, queue);
}

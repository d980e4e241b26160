#include <array>

#include "expect.hpp"

namespace {

constexpr size_t kCount = 5003;

void three_kinds(sycl::queue& queue) {
  auto* host = sycl::malloc_host<int>(kCount, queue);
  auto* device = sycl::aligned_alloc_device<int>(4096, kCount, queue);
  auto* shared = sycl::malloc_shared<int>(kCount, queue);
  const sycl::context context = queue.get_context();
  expect(sycl::get_pointer_type(host + 1, context) == sycl::usm::alloc::host &&
             sycl::get_pointer_type(device, context) == sycl::usm::alloc::device &&
             sycl::get_pointer_type(shared, context) == sycl::usm::alloc::shared &&
             sycl::get_pointer_type(&context, context) == sycl::usm::alloc::unknown,
         "the kinds of pointers");
  expect(sycl::get_pointer_device(device, context) == queue.get_device(), "the device of a pointer");
  for (size_t i = 0; i < kCount; ++i) host[i] = i;
  queue.memset(shared, 1, kCount * sizeof(int));
  queue.fill(device, 7, kCount);
  queue.prefetch(shared, kCount * sizeof(int));
  queue.mem_advise(shared, kCount * sizeof(int), 0);
  queue.parallel_for(kCount, [=](sycl::id<1> i) { device[i] += host[i] + shared[i]; });
  queue.copy(device, host, kCount).wait();
  expect_each("the three kinds", host, kCount, [](size_t i) { return i + 0x01010108; });
  for (int* memory : {host, device, shared}) sycl::free(memory, queue);
}

struct View {
  float& at(size_t row, size_t column) const { return data[row * pitch + column]; }
  float* data;
  size_t pitch;
};

void pointers_in_structs(sycl::queue& queue) {
  auto cells = tabulate<float>(queue, 3 * 64, [](size_t i) { return i; });
  Shared<float> sums(64, queue);
  // Two of them overlap, and which is used is known only on the device.
  const std::array<View, 3> views = {{{cells.data(), 8}, {cells.data() + 64, 8}, {nullptr, 0}}};
  const View out{sums.data(), 8};
  queue
      .parallel_for(sycl::range(8, 8),
                    [=](sycl::id<2> id) { out.at(id[0], id[1]) = views[id[1] % 2].at(id[1], id[0]); })
      .wait();
  expect_each("pointers in structs", sums, 64, [](size_t i) { return i % 2 * 64 + i % 8 * 8 + i / 8; });
}

void linked_list(sycl::queue& queue) {
  struct Node {
    Node* next;
    int value;
  };
  Node* head = nullptr;
  for (int value = 1; value <= 10; ++value)
    head = new (sycl::malloc_shared<Node>(1, queue)) Node{head, value};
  queue
      .single_task([=] {
        for (Node* node = head->next; node != nullptr; node = node->next) head->value += node->value;
      })
      .wait();
  expect(head->value == 55, "a linked list");
  while (head != nullptr) sycl::free(std::exchange(head, head->next), queue);
}

void two_dimensions(sycl::queue& queue) {
  auto from = tabulate<int>(queue, 100, [](size_t i) { return i; });
  Shared<int> to(64, queue);
  queue.ext_oneapi_fill2d(to.data(), 8, -1, 7, 8);
  queue.ext_oneapi_copy2d(from.data(), 10, to.data(), 8, 5, 6).wait();
  expect_each("a 2D copy", to, 64, [](int i) {
    return i % 8 < 5 && i / 8 < 6 ? i / 8 * 10 + i % 8 : i % 8 < 7 ? -1 : 0;
  });
}

void odd_pattern(sycl::queue& queue) {
  Shared<std::array<char, 3>> triples(50, queue);
  queue.fill(triples.data(), std::array<char, 3>{1, 2, 3}, 50).wait();
  expect_each("a fill of three bytes", triples[0].data(), 150, [](size_t i) { return i % 3 + 1; });
}

/// In a rounded range, even a pointer that is captured directly arrives inside a struct.
void system_memory(sycl::queue& queue) {
  if (!queue.get_device().has(sycl::aspect::usm_system_allocations)) return;
  for (const size_t count : {size_t{64}, kCount}) {
    std::vector<int> plain(count, 5);
    queue.parallel_for(count, [data = plain.data()](sycl::id<1> i) { data[i] += i; }).wait();
    expect_each("system memory", plain, count, [](size_t i) { return i + 5; });
  }
}

}  // namespace

int main() {
  sycl::queue queue(sycl::property::queue::in_order{});
  three_kinds(queue);
  pointers_in_structs(queue);
  linked_list(queue);
  two_dimensions(queue);
  odd_pattern(queue);
  system_memory(queue);
  return verdict();
}

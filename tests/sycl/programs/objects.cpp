#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <tuple>

#include "expect.hpp"

// Ordinary C++ in kernels, and the hints that DPC++ can attach to it.

namespace experimental = sycl::ext::oneapi::experimental;
namespace intel = sycl::ext::intel::experimental;

// DPC++ links virtual functions by name, so these need external linkage.
struct Shape {
  SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(experimental::indirectly_callable)
  virtual int area() const { return 0; }
  int side = 0;
};

struct Square : Shape {
  SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(experimental::indirectly_callable)
  int area() const override { return side * side; }
};

struct Cube final : Square {
  SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(experimental::indirectly_callable)
  int area() const override { return 6 * Square::area(); }
};

namespace {

void standard_library(sycl::queue& queue) {
  expect_as_on_host(queue, "memcpy, memset and memmove", [](int i) {
    char text[70];
    int words[40] = {};
    std::memset(text, i, sizeof text);
    std::memset(text + 3, 1, i % 60);
    std::memcpy(words + 1, text + i % 5, i % 64);
    __builtin_memmove(words + 2, words + 1, i % 9 * sizeof(int));
    return words[i % 17] + (std::memcmp(text + 2, text + 3, 2) == 0 ? 1 : 0);
  });
  expect_as_on_host(queue, "containers", [](int i) {
    static constexpr std::array<const char*, 3> kNames = {"red", "green", "blue"};
    std::array<int, 9> values = {5, 3, 8, 1, 9, 2, 7, 4, 6};
    values[i % 9] = i;
    const std::optional<std::tuple<char, long>> found =
        i % 2 == 0 ? std::nullopt : std::optional(std::tuple(kNames[i % 3][2], i * 3L));
    return *std::max_element(values.begin(), values.end()) +
           (found ? std::get<0>(*found) + std::get<1>(*found) : 0);
  });
}

void large_capture(sycl::queue& queue) {
  struct Settings {
    bool is_on = true;
    sycl::half scale = 2;
    union {
      int number = 3;
      float* pointer;
    };
    std::array<short, 300> table{};
  } settings;
  for (size_t i = 0; i < settings.table.size(); ++i) settings.table[i] = i * i;
  expect_as_on_host(queue, "a large capture", [=](int i) {
    Settings own = settings;
    own.table[i] += own.number;
    return own.is_on ? own.table[i / 2 * 2] * static_cast<int>(own.scale) + settings.table[3 * i] : 0;
  });
}

struct Measure {
  void operator()(sycl::id<1> id) const { areas[id] = shapes[id]->area(); }
  auto get(experimental::properties_tag) const {
    return experimental::properties{experimental::assume_indirect_calls};
  }
  Shape* const* shapes;
  int* areas;
};

void virtual_functions(sycl::queue& queue) {
  if (!queue.get_device().has(sycl::aspect::ext_oneapi_virtual_functions)) return;
  constexpr size_t kCount = 60;
  Cube* const storage = sycl::malloc_device<Cube>(kCount, queue);
  Shared<Shape*> shapes(kCount, queue);
  Shared<int> areas(kCount, queue);
  queue
      .parallel_for(
          kCount,
          [=, made = shapes.data()](sycl::id<1> id) {
            void* const place = storage + id;
            made[id] = id % 3 == 0 ? new (place) Shape : id % 3 == 1 ? new (place) Square : new (place) Cube;
            made[id]->side = id;
          })
      .wait();
  queue.parallel_for(kCount, Measure{shapes.data(), areas.data()}).wait();
  expect_each("virtual functions", areas, kCount, [](size_t i) { return i * i * (i % 3 == 2 ? 6 : i % 3); });
  sycl::free(storage, queue);
}

void hints(sycl::queue& queue) {
  auto values = tabulate<int>(queue, kItems, [](size_t i) { return i; });
  const experimental::properties properties{
      intel::read_hint<intel::cache_control<intel::cache_mode::cached, experimental::cache_level::L1>>};
  using Cached = experimental::annotated_ptr<int, std::remove_const_t<decltype(properties)>>;
  expect_in_groups(
      queue, "hints",
      [data = values.data()](sycl::nd_item<1> item) {
        const Cached cached(data);
        const int id = item.get_global_id(0);
        __builtin_assume(id >= 0);
        experimental::prefetch(cached.get() + id, experimental::properties{experimental::prefetch_hint_L2});
        int sum = 0;
        [[intel::ivdep]] for (int k = 0; k < id % 5; ++k)
          sum += cached[k];
#pragma unroll 2
        for (int k = 0; k < id % 3; ++k) sum += __builtin_nontemporal_load(cached.get() + 100);
        return __builtin_expect(id == 7, 0) ? -1 : sum;
      },
      [](int i) { return i == 7 ? -1 : i % 5 * (i % 5 - 1) / 2 + i % 3 * 100; });
}

}  // namespace

int main() {
  sycl::queue queue;
  standard_library(queue);
  large_capture(queue);
  virtual_functions(queue);
  hints(queue);
  return verdict();
}

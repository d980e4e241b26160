#include "timing.hpp"

namespace {

constexpr size_t kSide = 256;
constexpr size_t kTile = 16;

float element(size_t row, size_t column) { return (row * 3 + column) % 7; }

void expect_square(const char* what, sycl::buffer<float, 2>& product) {
  expect_each(what, sycl::host_accessor(product).get_pointer(), 8 * kSide, [](size_t i) {
    float sum = 0;
    for (size_t k = 0; k < kSide; ++k) sum += element(i / kSide, k) * element(k, i % kSide);
    return sum;
  });
}

void multiply(sycl::queue& queue, sycl::buffer<float, 2>& matrix) {
  sycl::buffer<float, 2> product(matrix.get_range());
  time_kernel(queue, "matmul", [&] {
    queue.submit([&](sycl::handler& handler) {
      const sycl::accessor in(matrix, handler, sycl::read_only);
      const sycl::accessor out(product, handler, sycl::write_only, sycl::no_init);
      handler.parallel_for(matrix.get_range(), [=](sycl::id<2> id) {
        float sum = 0;
        for (size_t k = 0; k < in.get_range()[1]; ++k) sum += in[id[0]][k] * in[k][id[1]];
        out[id] = sum;
      });
    });
  });
  expect_square("matmul", product);
}

void multiply_in_tiles(sycl::queue& queue, sycl::buffer<float, 2>& matrix) {
  sycl::buffer<float, 2> product(matrix.get_range());
  time_kernel(queue, "matmul_tiled", [&] {
    queue.submit([&](sycl::handler& handler) {
      const sycl::accessor in(matrix, handler, sycl::read_only);
      const sycl::accessor out(product, handler, sycl::write_only, sycl::no_init);
      const sycl::local_accessor<float, 2> left({kTile, kTile}, handler), right({kTile, kTile}, handler);
      handler.parallel_for(sycl::nd_range<2>(matrix.get_range(), {kTile, kTile}), [=](sycl::nd_item<2> item) {
        const int y = item.get_local_id(0), x = item.get_local_id(1);
        float sum = 0;
        for (size_t start = 0; start < in.get_range()[1]; start += kTile) {
          left[y][x] = in[item.get_global_id(0)][start + x];
          right[y][x] = in[start + y][item.get_global_id(1)];
          sycl::group_barrier(item.get_group());
          for (size_t k = 0; k < kTile; ++k) sum += left[y][k] * right[k][x];
          sycl::group_barrier(item.get_group());
        }
        out[item.get_global_id()] = sum;
      });
    });
  });
  expect_square("matmul_tiled", product);
}

struct Matrix {
  float& operator()(size_t row, size_t column) const { return cells[row * columns + column]; }
  float* cells;
  size_t columns;
};

void views(sycl::queue& queue) {
  constexpr size_t kLarge = 1000;
  auto cells =
      tabulate<float>(queue, kLarge * kLarge, [](size_t i) { return element(i / kLarge, i % kLarge); });
  Shared<float> results(cells.size(), queue);
  const Matrix in{cells.data(), kLarge}, out{results.data(), kLarge};
  time_kernel(queue, "transpose", [&] {
    queue.parallel_for(sycl::range(kLarge, kLarge),
                       [=](sycl::id<2> id) { out(id[0], id[1]) = in(id[1], id[0]); });
  });
  expect_each("transpose", results, results.size(), [](size_t i) { return element(i % kLarge, i / kLarge); });
  time_kernel(queue, "gemv", [&] {
    queue.parallel_for(kLarge, [=](sycl::id<1> row) {
      float sum = 0;
      for (size_t k = 0; k < in.columns; ++k) sum += in(row, k) * in(0, k);
      out(0, row) = sum;
    });
  });
  expect_each("gemv", results, kLarge, [](size_t row) {
    float sum = 0;
    for (size_t k = 0; k < kLarge; ++k) sum += element(row, k) * element(0, k);
    return sum;
  });
}

}  // namespace

int main() {
  sycl::queue queue;
  auto cells = tabulate<float>(queue, kSide * kSide, [](size_t i) { return element(i / kSide, i % kSide); });
  sycl::buffer<float, 2> matrix(std::as_const(cells).data(), {kSide, kSide});
  multiply(queue, matrix);
  multiply_in_tiles(queue, matrix);
  views(queue);
  return verdict();
}

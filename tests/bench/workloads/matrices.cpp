// Dense and sparse linear algebra.
#include <numeric>

#include "tests/bench/workloads/reference.hpp"

namespace lockstep::bench {
namespace {

constexpr double kSumTolerance = 2e-4;

void launch_matmul(Workload& w, int n, const std::vector<int>& global, const std::vector<int>& local) {
  const auto a = w.random(n * n, -1.0F, 1.0F), b = w.random(n * n, -1.0F, 1.0F);
  std::vector<float> c(a.size());
  for (int row = 0; row < n; ++row)
    for (int k = 0; k < n; ++k)
      for (int col = 0; col < n; ++col) c[row * n + col] += a[row * n + k] * b[k * n + col];
  w.launch(global, local, w.input(a), w.input(b), w.output(c, kSumTolerance), n);
  w.needs(2.0 * n * n * n, Arithmetic::Float);
}

void matmul(Workload& w) {
  const int n = w.size(72, 500);
  launch_matmul(w, n, {n, n}, {16, 16});
}

void matmul_blocked(Workload& w) {
  const int n = w.size(128, 640);
  launch_matmul(w, n, {n / 4, n / 4}, {16, 16});
}

void subgroup_matmul(Workload& w) {
  const int n = w.size(128, 512);
  launch_matmul(w, n, {n, n / 4}, {128, 1});
}

void transpose(Workload& w) {
  const int width = w.size(250, 3000), height = w.size(170, 2000);
  const auto in = w.random(width * height, -1.0F, 1.0F);
  const auto out = tabulate<float>(height, width, [&](int y, int x) { return in[y * width + x]; });
  w.launch({width, height}, {16, 16}, w.input(in), w.output(out), width, height);
}

void gemv(Workload& w) {
  const int rows = w.size(1000, 10'000), cols = w.size(200, 1000);
  const auto matrix = w.random(rows * cols, -1.0F, 1.0F), x = w.random(cols, -1.0F, 1.0F);
  const auto y = tabulate<float>(
      rows, [&](int row) { return std::inner_product(x.begin(), x.end(), &matrix[row * cols], 0.0); });
  w.launch({rows}, {64}, w.input(matrix), w.input(x), w.output(y, kSumTolerance), rows, cols);
  w.needs(2.0 * rows * cols, Arithmetic::Float);
}

/// A square matrix whose rows have from none to `longest` entries, in random columns.
void launch_spmv(Workload& w, int rows, int longest, int work_items) {
  auto starts = w.random(rows + 1, 0, longest);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
  const auto columns = w.random(starts.back(), 0, rows - 1);
  const auto values = w.random(starts.back(), -1.0F, 1.0F), x = w.random(rows, -1.0F, 1.0F);
  const auto y = tabulate<float>(rows, [&](int row) {
    double sum = 0;
    for (int j = starts[row]; j < starts[row + 1]; ++j) sum += double{values[j]} * x[columns[j]];
    return sum;
  });
  w.launch({work_items}, {128}, w.input(starts), w.input(columns), w.input(values), w.input(x),
           w.output(y, kSumTolerance), rows);
  w.needs(2.0 * starts.back(), Arithmetic::Float);
}

void spmv_csr(Workload& w) {
  const int rows = w.size(10'000, 300'000);
  launch_spmv(w, rows, 20, rows);
}

void subgroup_spmv(Workload& w) { launch_spmv(w, w.size(1000, 40'000), 256, w.size(2048, 65'536)); }

const Registration kMatrices{
    {"matmul_naive", matmul},
    {"matmul_tiled", matmul},
    {"matmul_blocked", matmul_blocked},
    {"subgroup_matmul", subgroup_matmul, kSubgroupOptions},
    {"transpose", transpose},
    {"gemv", gemv},
    {"spmv_csr", spmv_csr},
    {"subgroup_spmv", subgroup_spmv, kSubgroupOptions},
};

}  // namespace
}  // namespace lockstep::bench

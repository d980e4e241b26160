#include <iostream>
#include <lockstep/lockstep.hpp>
#include <vector>

constexpr const char* kSource = R"(
  kernel void add(global const float* a, global const float* b, global float* sum) {
    size_t i = get_global_id(0);
    sum[i] = a[i] + b[i];
  })";

int main() try {
  constexpr int kCount = 1'000'000;
  std::vector<float> a(kCount), b(kCount);
  for (int i = 0; i < kCount; ++i) {
    a[i] = 0.1F * i;
    b[i] = 1.0F / (i + 1);
  }

  const lockstep::Device device;
  const lockstep::Kernel add = lockstep::Program::from_source(device, kSource).kernel("add");
  const lockstep::array_view<float> sum(kCount);
  sum.discard_data();
  lockstep::parallel_for_each(sum.extent(), add, lockstep::array_view(a), lockstep::array_view(b), sum);

  int exact = 0;
  for (int i = 0; i < kCount; ++i) exact += sum[i] == a[i] + b[i] ? 1 : 0;
  std::cout << exact << " of " << kCount << " sums are exact\n";
  return exact == kCount ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}

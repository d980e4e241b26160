#include "expect.hpp"

// Prints the kind of device that the selector named by its argument finds, and asks that device about itself.

namespace {

template <class... Queries>
void ask(const sycl::device& device) {
  (device.get_info<Queries>(), ...);
}

void bad_range(sycl::queue& queue) {
  const size_t too_many = 2 * queue.get_device().get_info<sycl::info::device::max_work_group_size>();
  try {
    queue.parallel_for(sycl::nd_range<1>(too_many, too_many), [](sycl::nd_item<1>) {}).wait();
    expect(false, "too large a work-group is accepted");
  } catch (const sycl::exception& error) {
    expect(error.code() == sycl::errc::nd_range, error.what());
  }
}

}  // namespace

int main(int, char** arguments) {
  const std::string selector = arguments[1];
  const sycl::device device = selector == "cpu"           ? sycl::device(sycl::cpu_selector_v)
                              : selector == "gpu"         ? sycl::device(sycl::gpu_selector_v)
                              : selector == "accelerator" ? sycl::device(sycl::accelerator_selector_v)
                                                          : sycl::device();
  using namespace sycl::info::device;
  std::printf("%s %s\n", device.get_info<name>().c_str(),
              device.is_cpu()   ? "cpu"
              : device.is_gpu() ? "gpu"
                                : "accelerator");
  // Each throws if the driver has no answer.
  ask<vendor_id, max_compute_units, max_work_item_sizes<3>, max_work_group_size, max_num_sub_groups,
      sub_group_sizes, preferred_vector_width_half, native_vector_width_double, max_clock_frequency,
      address_bits, max_mem_alloc_size, image2d_max_width, max_samplers, max_parameter_size,
      mem_base_addr_align, half_fp_config, single_fp_config, double_fp_config, global_mem_cache_type,
      global_mem_cache_size, global_mem_size, local_mem_type, local_mem_size, error_correction_support,
      atomic_memory_order_capabilities, atomic_fence_order_capabilities, atomic_memory_scope_capabilities,
      atomic_fence_scope_capabilities, profiling_timer_resolution, is_available, built_in_kernel_ids, vendor,
      driver_version, version, backend_version, aspects, partition_properties, partition_affinity_domains,
      partition_type_property>(device);

  std::vector<sycl::device> devices = {device};
  if (device.get_info<partition_max_sub_devices>() > 1) {
    devices.push_back(device.create_sub_devices<sycl::info::partition_property::partition_equally>(1).back());
  }
  for (const sycl::device& each : devices) {
    sycl::queue queue(each);
    expect_as_on_host(queue, "squares", [](int i) { return i * i; });
    bad_range(queue);
  }
  return verdict();
}

#include "frontend/names.hpp"

#include <catch2/catch.hpp>

TEST_CASE("the names of SYCL kernels are made brief") {
  const auto [name, brief] = GENERATE(table<std::string, std::string>({
      {"vector_add", "vector_add"},
      {"_Zap", "_Zap"},
      {"_ZTS5ScaleIfE", "Scale<float>"},
      {"_ZTSZ4mainEUlN4sycl3_V17nd_itemILi1EEEE_", "main::{lambda#1}"},
      {"_ZTSZZ4mainENKUlRN4sycl3_V17handlerEE_clES2_E7Reverse", "main::{lambda#1}::Reverse"},
      {"_ZTSN4sycl3_V16detail19__pf_kernel_wrapperI5ScaleIfEEE", "Scale<float>"},
      {"_ZTSN4sycl3_V16detail18RoundedRangeKernelINS0_4itemILi1ELb1EEELi1EZN12_GLOBAL__N_13addERNS0_"
       "5queueEEUlNS0_2idILi1EEEE_EE",
       "add::{lambda#1}"},
  }));
  CHECK(lockstep::frontend::brief_name(name) == brief);
}

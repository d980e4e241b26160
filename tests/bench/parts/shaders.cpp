// Compute shaders, against lavapipe and against their twins in OpenCL C.
#include "tests/bench/parts/parts.hpp"

namespace lockstep::bench {

void measure_shaders(Bench& bench) {
  namespace fs = std::filesystem;
  const Names names = bench.kernels_where([](const Benchmark& kernel) {
    return fs::exists(fs::path(LOCKSTEP_BENCH_SHADERS) / (kernel.name + ".comp"));
  });
  if (names.empty()) return;
  const std::string program = program_beside_us("lockstep-bench-shader");
  const Platform lavapipe{"lavapipe"};
  Measurements ours, theirs, twins;
  for (const std::string& name : names) {
    const auto time = [&](const Platform& platform, const char* target) {
      return bench.runner.run(platform, {program, target, name, "large", bench.seconds}, bench.shared_cache);
    };
    ours.push_back(time(bench.subject(), "lockstep"));
    twins.push_back(bench.time_kernels({bench.subject()}, {name}, "large")[0][0]);
    theirs.push_back(time(lavapipe, "lavapipe"));
  }

  const Series speedups = ratios(pick(theirs, "run_ms"), pick(ours, "run_ms"));
  const Series against_twins = ratios(pick(ours, "run_ms"), pick(twins, "run_ms"));
  Table table("Shader", names, Table::Summary::GeometricMean);
  table.add("Lockstep", ours, "run_ms");
  table.add("lavapipe", theirs, "run_ms");
  table.add("lavapipe / Lockstep", speedups);
  table.add("Twin", twins, "run_ms");
  table.add("Lockstep / twin", against_twins);
  bench.report.add_target("Shaders: speed against lavapipe, geometric mean", geometric_mean(speedups),
                          Bound::at_least(2));
  bench.report.add_target("Shaders: time against the twin in OpenCL C", names, against_twins,
                          Bound::at_most(1.2));
  bench.report.add_table("Shaders", "Run time in ms. A twin is the kernel of the same name, on Lockstep.",
                         table);
}

}  // namespace lockstep::bench

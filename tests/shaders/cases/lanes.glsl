// For shaders whose results depend on the subgroup size. Each check() writes what a subgroup operation gave
// to `got`, and to `want` what the specification says, worked out from the input with no such operation.
#extension GL_KHR_shader_subgroup_basic : require

// The last subgroup is partial from 64 lanes up.
const uint GROUP = 160;
const uint MOST_CHECKS = 32;
layout(local_size_x = GROUP) in;
layout(binding = 0) readonly buffer Input { uint x[]; };
layout(binding = 1) buffer Got { uint got[]; };
layout(binding = 2) buffer Want { uint want[]; };
layout(binding = 3) buffer Size { uint subgroup_size; };

uint lane = gl_LocalInvocationIndex % gl_SubgroupSize;
uint lanes = min(gl_SubgroupSize, GROUP - (gl_LocalInvocationIndex - lane));
uint own = x[gl_GlobalInvocationID.x];
uint checks = 0;
uint unused = atomicExchange(subgroup_size, gl_SubgroupSize);

uint x_of(uint other) { return x[gl_GlobalInvocationID.x - lane + other]; }
/// About two lanes in three.
bool is_on(uint other) { return x_of(other) % 3 != 0; }

void check(uint actual, uint expected) {
  uint slot = gl_GlobalInvocationID.x * MOST_CHECKS + checks++;
  got[slot] = actual;
  want[slot] = expected;
}

/// Combines `term`, an expression in the lane `i`, over the lanes from `first` to before `end` where `holds`.
#define FOLD(result, first, end, holds, term) \
  for (uint i = first; i < end; ++i) { if (holds) result = term; }

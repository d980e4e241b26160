// run: --groups 2 x=random:128 total=0 largest=0 sum=0
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_atomic_float : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { uint x[]; };
layout(binding = 1) buffer Wide { uint64_t total; uint64_t largest; };
layout(binding = 2) buffer Real { float sum; };

void main() {
  uint value = x[gl_GlobalInvocationID.x];
  atomicAdd(total, uint64_t(value) << 30);
  atomicMax(largest, uint64_t(value) << 33);
  atomicAdd(sum, float(value));
}

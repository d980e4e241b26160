// run: --groups 2 x=random:128 best=zeros:2
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { float x[]; };
layout(binding = 1) buffer Out { vec4 best[]; };
struct Candidate { vec3 place; bool is_odd; float value; };
shared Candidate candidates[64];

void keep_better(uint i, uint other) {
  barrier();
  if (i < other && candidates[i + other].value > candidates[i].value) candidates[i] = candidates[i + other];
}

void main() {
  uint i = gl_LocalInvocationIndex;
  candidates[i] = Candidate(vec3(gl_GlobalInvocationID), i % 2 == 1, x[gl_GlobalInvocationID.x]);
  for (uint step = 32; step > 0; step /= 2) keep_better(i, step);
  if (i == 0) best[gl_WorkGroupID.x] = vec4(candidates[0].place.xy, candidates[0].is_odd, candidates[0].value);
}

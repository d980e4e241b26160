// run: --groups 4 x=random:256 bins=zeros:8 folds=0,0,1000,4294967295,0,0,0,0 lowest=0
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { uint x[]; };
layout(binding = 1) buffer Bins { uint bins[]; };
layout(binding = 2) buffer Folds { uint folds[8]; int lowest; };
shared uint local_bins[8];

void main() {
  uint i = gl_LocalInvocationIndex, value = x[gl_GlobalInvocationID.x];
  if (i < 8) local_bins[i] = 0;
  barrier();
  atomicAdd(local_bins[value % 8], 1);
  barrier();
  if (i < 8) atomicAdd(bins[i], local_bins[i]);
  atomicMax(folds[0], value);
  atomicXor(folds[1], value * 77);
  atomicMin(folds[2], value + 3);
  atomicAnd(folds[3], ~(1u << value % 20));
  atomicOr(folds[4], 1u << value % 20);
  if (atomicExchange(folds[5], 1) == 0) atomicAdd(folds[6], 1);
  if (atomicCompSwap(folds[7], 0, 9) == 0) atomicAdd(folds[6], 10);
  atomicMin(lowest, 50 - int(value));
}

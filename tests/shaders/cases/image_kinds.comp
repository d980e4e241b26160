// run: --groups 1 volume=random:2x3x4:1:-9:9 layers=zeros:2x3x4 counts=zeros:1x3 line=zeros:4
#version 450
layout(local_size_x = 4, local_size_y = 3, local_size_z = 2) in;
layout(binding = 0, rg16i) readonly uniform iimage3D volume;
layout(binding = 1, rgba16f) writeonly uniform image2DArray layers;
layout(binding = 2, r32ui) uniform uimage2D counts;
layout(binding = 3, rgb10_a2ui) writeonly uniform uimage1D line;

void main() {
  ivec3 at = ivec3(gl_LocalInvocationID);
  ivec4 texel = imageLoad(volume, at);
  imageStore(layers, imageSize(layers) - 1 - at, texel);
  imageAtomicAdd(counts, ivec2(at.y, 0), uint(texel.x + 9));
  if (at.yz == ivec2(0)) imageStore(line, at.x, uvec4(at.x, 500, 1000, 2));
}

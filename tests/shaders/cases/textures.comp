// run: --groups 1 picture=float:iota:2x2 words=10,20,30,40 faces=iota:6x1x1 y=zeros:4
// expect: y=113,138,163,188
// not-on-lavapipe: our Vulkan host makes only storage images
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1, r32ui) readonly uniform uimageBuffer words;
layout(binding = 2, r32f) readonly uniform imageCube faces;
layout(binding = 3) buffer Out { float y[]; };

void main() {
  int i = int(gl_LocalInvocationIndex);
  y[i] = texelFetch(picture, ivec2(i % 2, i / 2), 0).z + imageLoad(words, i).x +
         11 * imageLoad(faces, ivec3(0, 0, i)).x + 50 * textureSize(picture, 0).x + imageSize(faces).y;
}

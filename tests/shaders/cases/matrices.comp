// run: --groups 1 m=random:16:1:-2:2 y=zeros:128
// tolerance: 1e-4
#version 450
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer In { mat4 m[]; };
layout(binding = 1) buffer Out { mat4 y[]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  mat4 a = m[i] + mat4(6), b = m[15 - i];
  mat2x3 tall = mat2x3(a);
  mat4x2 wide = mat4x2(b);
  y[8 * i] = a * b;
  y[8 * i + 1] = mat4(tall * wide);
  y[8 * i + 2] = mat4(transpose(tall) * 3.0);
  y[8 * i + 3] = mat4(a * b[0], b[1] * a, vec4(tall * b[2].xy, 0), vec4(b[3].xyz * tall, 0, 0));
  y[8 * i + 4] = mat4(outerProduct(a[0].xyz, b[1].xy)) + matrixCompMult(a, b);
  y[8 * i + 5] = inverse(a);
  y[8 * i + 6] = mat4(inverse(mat3(a))) + mat4(inverse(mat2(a)));
  y[8 * i + 7] = mat4(mat2(determinant(a), determinant(mat3(a)), determinant(mat2(a)), 0));
}

// run: --groups 1 x=random:32:1:0.5:2 y=zeros:128
// tolerance: 1e-2
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer In { f16vec4 x[]; };
layout(binding = 1) buffer Out { f16vec4 y[]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  f16vec4 a = x[i], b = x[31 - i];
  y[4 * i] = a * b + a / b;
  y[4 * i + 1] = f16vec4(dot(a, b), length(a), sqrt(a.x), exp(b.x));
  y[4 * i + 2] = mix(a, b, fract(a)) + clamp(-a, -1.0hf, 0.0hf) + smoothstep(0.0hf, 3.0hf, b);
  y[4 * i + 3] = f16vec4(f16mat2(a) * b.xy, normalize(b.zw));
}

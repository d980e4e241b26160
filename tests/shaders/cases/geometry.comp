// run: --groups 1 x=random:64:1:-2:2 y=zeros:256
// tolerance: 1e-4
#version 450
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer In { vec4 x[]; };
layout(binding = 1) buffer Out { vec4 y[]; };

void main() {
  uint i = gl_LocalInvocationIndex, n = 8 * i;
  vec4 a = x[i], b = x[32 + i];
  y[n++] = vec4(length(a.x), length(a.xy), length(a.xyz), length(a));
  y[n++] = vec4(distance(a.x, b.x), distance(a, b), dot(a, b), normalize(a.x));
  y[n++] = vec4(cross(a.xyz, b.xyz), 0);
  y[n++] = normalize(a);
  y[n++] = faceforward(a, b, a.wzyx);
  y[n++] = reflect(a, normalize(b));
  y[n++] = refract(normalize(a), normalize(b), 0.7);
  y[n++] = vec4(refract(normalize(a.xy), normalize(b.xy), 1.5), reflect(a.x, 1.0), 0);
}

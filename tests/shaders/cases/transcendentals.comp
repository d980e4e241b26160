// run: --groups 1 x=random:64:1:-0.95:0.95 y=zeros:1280
// tolerance: 1e-3
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { vec2 x[]; };
layout(binding = 1) buffer Out { vec2 y[]; };

void main() {
  uint n = 20 * gl_LocalInvocationIndex;
  vec2 a = x[gl_LocalInvocationIndex], large = 2 + a;
  y[n++] = sin(3 * a);
  y[n++] = cos(3 * a);
  y[n++] = tan(a);
  y[n++] = asin(a);
  y[n++] = acos(a);
  y[n++] = atan(5 * a);
  y[n++] = atan(a, a.yx);
  y[n++] = sinh(a);
  y[n++] = cosh(a);
  y[n++] = tanh(4 * a);
  y[n++] = asinh(a);
  y[n++] = acosh(large);
  y[n++] = atanh(a);
  y[n++] = pow(large, 3 * a);
  y[n++] = exp(a);
  y[n++] = exp2(a);
  y[n++] = log(large);
  y[n++] = log2(large);
  y[n++] = sqrt(large);
  y[n++] = inversesqrt(large);
}

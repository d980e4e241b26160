// run: --groups 1 x=random:64:1:-4:4 y=zeros:1280
// tolerance: 1e-5
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { vec4 x[]; };
layout(binding = 1) buffer Out { vec4 y[]; };

void main() {
  uint n = 20 * gl_LocalInvocationIndex;
  vec4 a = x[gl_LocalInvocationIndex], b = a.yzwx, whole;
  ivec4 exponent;
  y[n++] = abs(a) + 10 * sign(b);
  y[n++] = floor(a) + 10 * ceil(b);
  y[n++] = trunc(a) + 10 * round(b);
  y[n++] = roundEven(floor(2 * a) / 2);
  y[n++] = fract(a);
  y[n++] = mod(floor(8 * a), vec4(3, -3, 5, -7));
  y[n++] = modf(a, whole);
  y[n++] = whole;
  y[n++] = min(a, b) + 10 * max(a, 1.0);
  y[n++] = clamp(a, -1.0, 2.0);
  y[n++] = mix(a, b, fract(a.wzyx));
  y[n++] = mix(a, b, lessThan(a, b));
  y[n++] = step(a, b) + smoothstep(-1.0, 3.0, a);
  y[n++] = fma(a, b, a);
  y[n++] = frexp(a, exponent);
  y[n++] = exponent;
  y[n++] = ldexp(a, ivec4(b));
  y[n++] = radians(a) + degrees(b);
  y[n++] = vec4(isnan(sqrt(a).xy), isinf(a.zw / floor(abs(b.zw))));
}

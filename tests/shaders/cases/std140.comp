// run: --groups 1 a=1 b=2,3,4 c=5 d=6,7,8 m=iota:2 r=1,2,3,4,5,6 s.v=9,10 s.flag=true values=zeros:32
// expect: values=1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,1,2,3,4,5,6,9,10,1,0,0,0,0,0,0
#version 450
layout(local_size_x = 1) in;
struct Inner { vec2 v; bool flag; };
layout(binding = 0, std140) uniform Block {
  float a;
  vec3 b;
  float c;
  float d[3];
  mat3 m[2];
  layout(row_major) mat2x3 r;
  Inner s;
};
layout(binding = 1) buffer Out { float values[]; };

void main() {
  uint n = 0;
  values[n++] = a;
  for (int i = 0; i < 3; ++i) values[n++] = b[i];
  values[n++] = c;
  for (int i = 0; i < 3; ++i) values[n++] = d[i];
  for (int i = 0; i < 9; ++i) values[n++] = m[1][i / 3][i % 3];
  for (int i = 0; i < 6; ++i) values[n++] = r[i / 3][i % 3];
  Inner copy = s;
  values[n++] = copy.v.x;
  values[n++] = copy.v.y;
  values[n++] = float(copy.flag);
}

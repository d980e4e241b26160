// run: --groups 1 a=1.000244140625 y=zeros:1
// expect: y=0.00048828125
#version 450
layout(local_size_x = 1) in;
layout(push_constant) uniform Constants { float a; };
layout(binding = 0) buffer Out { float y[]; };

// A fused multiply-add would keep the product's last bit.
void main() {
  precise float rounded_twice = a * a - 1;
  y[0] = rounded_twice;
}

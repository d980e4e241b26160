// run: --groups 1 x=random:32 y=zeros:32
#version 450
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer In { uint x[]; };
layout(binding = 1) buffer Out { uvec4 y[]; };
struct Stack { uint items[8]; uint size; };
const uvec2 kTable[5] = {{2, 3}, {5, 7}, {11, 13}, {17, 19}, {23, 29}};
uint state = 12345;
Stack stack;

uint next_random() { return state = state * 1664525 + 1013904223; }
void push(inout Stack to, uint value) { to.items[to.size++] = value; }
void split(uint value, out uint high, out uint low) { high = value >> 16, low = value & 0xFFFF; }

void main() {
  uint i = gl_LocalInvocationIndex;
  state += x[i];
  stack.size = 0;
  do push(stack, next_random()); while (stack.size <= x[i] % 8);
  split(stack.items[stack.size - 1], y[i].x, y[i].y);
  uint changed[3] = {1, 2, 3};
  changed[i % 3] = 9;
  y[i].zw = kTable[x[i] % 5] * changed[x[i] % 3];
}

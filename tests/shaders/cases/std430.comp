// run: --groups 2 items=float:random:16:1:-4:4 copies=float:fill:16:-1
#version 450
layout(local_size_x = 8) in;
struct Item { vec3 position; float mass; vec2 range[3]; mat2x3 frame; float last; };
layout(binding = 0, std430) readonly buffer In { Item items[]; };
layout(binding = 1, std430, row_major) buffer Out { Item copies[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  Item item = items[i];
  item.range[i % 3].y = items.length();
  copies[i] = item;
  copies[i].position.zx = item.range[1];
  copies[i].frame[i % 2] = item.position;
}

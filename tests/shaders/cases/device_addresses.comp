// run: --groups 1 source=iota:8 target=float:zeros:8 nodes=ulong:zeros:16
// expect: target=14,12,10,8,6,4,2,28
#version 450
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 8) in;
layout(buffer_reference, std430) buffer Floats { float values[]; };
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 16) buffer Node { Node next; uint value; };
layout(push_constant) uniform Constants { Floats source; uint64_t target; Node nodes; };

void main() {
  uint i = gl_LocalInvocationIndex;
  Floats(target).values[i] = 2 * Floats(uvec2(source)).values[7 - i];
  nodes[i].next = i == 7 ? Node(0ul) : nodes + (i + 1);
  nodes[i].value = i;
  memoryBarrierBuffer();
  barrier();
  if (i != 7) return;
  for (Node node = nodes; uint64_t(node) != 0;) {
    Floats(target).values[7] += node.value;
    Node next = node.next;
    node.next = Node(0ul);
    node = next;
  }
}

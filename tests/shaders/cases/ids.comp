// run: --groups 2,3,2 ids=zeros:1440
#version 450
layout(local_size_x = 5, local_size_y = 3, local_size_z = 2) in;
layout(binding = 0) writeonly buffer Ids { uvec4 ids[]; };

void main() {
  uvec3 size = gl_NumWorkGroups * gl_WorkGroupSize, id = gl_GlobalInvocationID;
  uint first = 4 * ((id.z * size.y + id.y) * size.x + id.x);
  ids[first] = uvec4(id, gl_LocalInvocationIndex);
  ids[first + 1] = uvec4(gl_LocalInvocationID, gl_LocalInvocationID[id.x % 3]);
  ids[first + 2] = uvec4(gl_WorkGroupID, 0);
  ids[first + 3] = uvec4(size, ids.length());
}

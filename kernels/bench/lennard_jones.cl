// The force on each atom from those of its listed neighbours that are within the cut-off.
kernel void lennard_jones(global const float4* positions, global const int* neighbours, global float4* forces,
                          float cutoff_squared, int listed, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  float3 own = positions[i].xyz, force = 0.0f;
  for (int k = 0; k < listed; k++) {
    float3 gap = own - positions[neighbours[k * n + i]].xyz;
    float squared = dot(gap, gap);
    if (squared < cutoff_squared) {
      float inverse = 1.0f / squared, sixth = inverse * inverse * inverse;
      force += gap * (inverse * sixth * (2.0f * sixth - 1.0f));
    }
  }
  forces[i] = (float4)(force, 0.0f);
}

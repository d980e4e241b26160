// The light that reaches each pixel through spheres of smoke. A sphere's w is its radius.
kernel void ray_spheres(constant float4* spheres, global float* light, int count, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  float3 ray = normalize((float3)((float)x / width - 0.5f, (float)y / height - 0.5f, 1.0f));
  float depth = 0.0f;
  for (int s = 0; s < count; s++) {
    float4 sphere = spheres[s];
    float3 aside = sphere.xyz - dot(sphere.xyz, ray) * ray;
    float inside = sphere.w * sphere.w - dot(aside, aside);
    if (inside > 0.0f) depth += 2.0f * sqrt(inside);
  }
  light[y * width + x] = exp(-depth);
}

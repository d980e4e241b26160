#version 450
layout(local_size_x_id = 0, local_size_y_id = 1) in;
layout(binding = 0) writeonly buffer Counts { int counts[]; };
layout(push_constant) uniform Constants { uint width, height; float step; int limit; };

// The orbits are chaotic, so the counts can be checked only if every platform rounds alike.
void main() {
  uvec2 pixel = gl_GlobalInvocationID.xy;
  if (pixel.x >= width || pixel.y >= height) return;
  precise float cx = -2.0 + pixel.x * step, cy = -1.25 + pixel.y * step;
  precise float x = 0.0, y = 0.0, norm = 0.0;
  int count = 0;
  while (count < limit && (norm = x * x + y * y) <= 4.0) {
    precise float next_x = x * x - y * y + cx;
    y = 2.0 * x * y + cy;
    x = next_x;
    count++;
  }
  counts[pixel.y * width + pixel.x] = count;
}

#define POINTS 256

// Each work-group of 128 transforms 256 complex points in local memory, by Stockham's radix-2 algorithm.
kernel void fft_256(global const float2* in, global float2* out) {
  local float2 points[POINTS];
  int lid = get_local_id(0), base = get_group_id(0) * POINTS;
  float2 a = in[base + lid], b = in[base + lid + POINTS / 2];
  for (int span = 1; span < POINTS; span *= 2) {
    int k = lid & (span - 1), to = 2 * lid - k;
    float c, s = sincos(-M_PI_F * k / span, &c);
    float2 turned = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);
    points[to] = a + turned;
    points[to + span] = a - turned;
    barrier(CLK_LOCAL_MEM_FENCE);
    a = points[lid];
    b = points[lid + POINTS / 2];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[base + lid] = a;
  out[base + lid + POINTS / 2] = b;
}

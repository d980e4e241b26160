// The cosine transform of each 8 x 8 block: along its rows, then down its columns.
kernel void dct_8x8(global const uchar* pixels, constant float* basis, global float* out, int width) {
  local float block[8][8], rows[8][8];
  int u = get_local_id(0), v = get_local_id(1), i = get_global_id(1) * width + get_global_id(0);
  block[v][u] = pixels[i] - 128.0f;
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0.0f;
  for (int k = 0; k < 8; k++) sum += basis[u * 8 + k] * block[v][k];
  rows[v][u] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  sum = 0.0f;
  for (int k = 0; k < 8; k++) sum += basis[v * 8 + k] * rows[k][u];
  out[i] = sum;
}

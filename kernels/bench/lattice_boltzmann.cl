constant int kStepX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
constant int kStepY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
constant float kWeight[9] = {4.0f / 9,  1.0f / 9,  1.0f / 9,  1.0f / 9, 1.0f / 9,
                             1.0f / 36, 1.0f / 36, 1.0f / 36, 1.0f / 36};

// One step of a D2Q9 fluid on a torus: stream in from the neighbours, then relax.
kernel void lattice_boltzmann(global const float* in, global float* out, float omega, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  float f[9], density = 0.0f, ux = 0.0f, uy = 0.0f;
  for (int d = 0; d < 9; d++) {
    int from_x = (x - kStepX[d] + width) % width, from_y = (y - kStepY[d] + height) % height;
    f[d] = in[(d * height + from_y) * width + from_x];
    density += f[d];
    ux += kStepX[d] * f[d];
    uy += kStepY[d] * f[d];
  }
  ux /= density;
  uy /= density;
  for (int d = 0; d < 9; d++) {
    float along = kStepX[d] * ux + kStepY[d] * uy;
    float settled =
        kWeight[d] * density * (1.0f + 3.0f * along + 4.5f * along * along - 1.5f * (ux * ux + uy * uy));
    out[(d * height + y) * width + x] = f[d] + omega * (settled - f[d]);
  }
}

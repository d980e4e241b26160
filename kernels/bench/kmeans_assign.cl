// Finds the nearest centre to each point.
kernel void kmeans_assign(global const float* points, global const float* centres, global int* nearest, int n,
                          int clusters, int features) {
  int i = get_global_id(0);
  if (i >= n) return;
  float least = INFINITY;
  int best = 0;
  for (int c = 0; c < clusters; c++) {
    float squared = 0.0f;
    for (int f = 0; f < features; f++) {
      float gap = points[i * features + f] - centres[c * features + f];
      squared += gap * gap;
    }
    if (squared < least) {
      least = squared;
      best = c;
    }
  }
  nearest[i] = best;
}

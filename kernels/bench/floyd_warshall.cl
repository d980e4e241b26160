// Shortens each path that gains by going through `via`. The host launches it once for each node.
kernel void floyd_warshall(global int* distances, int n, int via) {
  int to = get_global_id(0), from = get_global_id(1);
  if (to >= n || from >= n) return;
  int detour = distances[from * n + via] + distances[via * n + to];
  if (detour < distances[from * n + to]) distances[from * n + to] = detour;
}

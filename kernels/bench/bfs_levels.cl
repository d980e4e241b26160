// One level of a breadth-first search. `frontiers` has a row of n flags for each level after the first.
kernel void bfs_levels(global const int* starts, global const int* edges, global int* levels,
                       global uchar* frontiers, int n, int level) {
  int node = get_global_id(0);
  if (node >= n || !(level == 0 ? node == 0 : frontiers[(level - 1) * n + node])) return;
  for (int e = starts[node]; e < starts[node + 1]; e++) {
    int next = edges[e];
    if (atomic_cmpxchg(&levels[next], -1, level + 1) == -1) frontiers[level * n + next] = 1;
  }
}

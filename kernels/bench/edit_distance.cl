#define LENGTH 32

// The Levenshtein distance from each word to one pattern, keeping a row of the table in private memory.
kernel void edit_distance(global const uchar* words, constant uchar* pattern, global int* distances, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  int row[LENGTH + 1];
  for (int c = 0; c <= LENGTH; c++) row[c] = c;
  for (int r = 1; r <= LENGTH; r++) {
    uchar letter = words[i * LENGTH + r - 1];
    int diagonal = row[0];
    row[0] = r;
    for (int c = 1; c <= LENGTH; c++) {
      int above = row[c];
      row[c] = min(min(above, row[c - 1]) + 1, diagonal + (letter != pattern[c - 1]));
      diagonal = above;
    }
  }
  distances[i] = row[LENGTH];
}

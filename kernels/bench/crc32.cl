// The checksum of each packet, a byte at a time from a table.
kernel void crc32(global const uchar* packets, constant uint* table, global uint* sums, int length, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  uint crc = 0xffffffffu;
  for (int k = 0; k < length; k++) crc = table[(crc ^ packets[i * length + k]) & 0xff] ^ (crc >> 8);
  sums[i] = ~crc;
}

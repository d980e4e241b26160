kernel void even_odd(global int* data) {
  int i = get_global_id(0);
  int value = data[i];
  if (i % 2 == 0) {
    value = value * 2;
  } else {
    value = -value;
  }
  data[i] = value;
}

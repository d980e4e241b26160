#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// Scales and shifts each channel, then applies the hard swish, all in half precision.
kernel void normalize_half(global const half* in, global const half* scale, global const half* shift,
                           global half* out, int channels) {
  int channel = get_global_id(0), i = get_global_id(1) * channels + channel;
  half x = in[i] * scale[channel] + shift[channel];
  out[i] = x * clamp(x * (half)(1.0f / 6) + (half)0.5f, (half)0, (half)1);
}

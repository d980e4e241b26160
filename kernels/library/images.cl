// Reads and writes of images, for frontend/spirv/image.cpp. A position always has three coordinates: those
// that the image lacks are 0, and the layer of an array is z. `axes` counts those that a sampler applies to.

// Which texel is chosen depends on each product being rounded.
#pragma OPENCL FP_CONTRACT OFF

#include "image/texel.h"

static int clamp_index(int index, int size) { return min((uint)max(index, 0), (uint)size - 1); }

/// Whether every index that the sampler gives is inside the image.
static bool stays_inside(uint sampler) {
  const uint mode = sampler & SamplerAddressing;
  // With no addressing, a filter still reaches past the edge from positions that are inside.
  return (mode != AddressClamp) & ((mode != AddressNone) | ((sampler & SamplerLinear) != 0));
}

/// A coordinate in texels, with any repeats taken out.
static float unnormalize(uint sampler, float s, int size) {
  if (!(sampler & SamplerNormalized)) return s;
  const uint mode = sampler & SamplerAddressing;
  if (mode == AddressRepeat) s -= floor(s);
  if (mode == AddressMirroredRepeat) s = fabs(s - 2 * rint(0.5f * s));
  return s * size;
}

/// After unnormalize, a repeating index is at most one step outside.
static int address(uint sampler, int index, int size) {
  if ((sampler & SamplerAddressing) == AddressRepeat)
    index = index < 0 ? size - 1 : index >= size ? 0 : index;
  return stays_inside(sampler) ? clamp_index(index, size) : index;
}

static int3 address_all(Facts facts, uint axes, uint sampler, int3 at) {
  const int3 size = size_of(facts);
  return (int3)(address(sampler, at.x, size.x), axes > 1 ? address(sampler, at.y, size.y) : 0,
                axes > 2 ? address(sampler, at.z, size.z) : clamp_index(at.z, size.z));
}

static float3 unnormalize_all(Facts facts, uint axes, uint sampler, float3 at) {
  const int3 size = size_of(facts);
  return (float3)(unnormalize(sampler, at.x, size.x), axes > 1 ? unnormalize(sampler, at.y, size.y) : 0,
                  axes > 2 ? unnormalize(sampler, at.z, size.z) : rint(at.z));
}

static Texel load_addressed(const global uchar* texels, Facts facts, uint axes, uint sampler, int3 at) {
  return load_texel(texels, facts, address_all(facts, axes, sampler, at), stays_inside(sampler));
}

static float4 filter(const global uchar* texels, Facts facts, uint axes, uint sampler, float3 at) {
  // Further out than this, the colour no longer changes.
  const float3 centered = fmin(fmax(at - 0.5f, -1.0f), convert_float3(size_of(facts)));
  const float3 low = floor(centered), past = centered - low;
  const int3 first = convert_int3((float3)(low.xy, axes > 2 ? low.z : at.z));
  float4 sum = 0;
  for (int corner = 0; corner < 1 << axes; ++corner) {
    const int3 step = (int3)(corner & 1, corner >> 1 & 1, corner >> 2);
    float weight = step.x ? past.x : 1 - past.x;
    if (axes > 1) weight *= step.y ? past.y : 1 - past.y;
    if (axes > 2) weight *= step.z ? past.z : 1 - past.z;
    sum = fma(weight, decode_float(facts, load_addressed(texels, facts, axes, sampler, first + step)), sum);
  }
  return sum;
}

static float4 read_float(const global uchar* texels, Facts facts, uint axes, uint sampler, int3 at) {
  return decode_float(facts, load_addressed(texels, facts, axes, sampler, at));
}

static float4 sample_float(const global uchar* texels, Facts facts, uint axes, uint sampler, float3 at) {
  at = unnormalize_all(facts, axes, sampler, at);
  return sampler & SamplerLinear ? filter(texels, facts, axes, sampler, at)
                                 : read_float(texels, facts, axes, sampler, convert_int3(floor(at)));
}

// "read" takes integer coordinates, and "sample" floating-point ones. The suffix is the type of the colour.

float4 lockstep_image_read_f32(const global uchar* texels, Facts facts, uint axes, uint sampler, int3 at) {
  return with_alpha(facts, read_float(texels, facts, axes, sampler, at));
}

uint4 lockstep_image_read_i32(const global uchar* texels, Facts facts, uint axes, uint sampler, int3 at) {
  return decode_integer(facts, load_addressed(texels, facts, axes, sampler, at));
}

float4 lockstep_image_sample_f32(const global uchar* texels, Facts facts, uint axes, uint sampler,
                                 float3 at) {
  return with_alpha(facts, sample_float(texels, facts, axes, sampler, at));
}

uint4 lockstep_image_sample_i32(const global uchar* texels, Facts facts, uint axes, uint sampler, float3 at) {
  const int3 nearest = convert_int3(floor(unnormalize_all(facts, axes, sampler, at)));
  return lockstep_image_read_i32(texels, facts, axes, sampler, nearest);
}

void lockstep_image_write_f32(global uchar* texels, Facts facts, int3 at, float4 color) {
  store_texel(texels, facts, at, encode_float(facts, color));
}

void lockstep_image_write_i32(global uchar* texels, Facts facts, int3 at, uint4 color) {
  store_texel(texels, facts, at, encode_integer(facts, color));
}

/// That of the end of the image, for a position outside it.
long lockstep_image_texel_offset(Facts facts, int3 at) {
  return is_inside(facts, at) ? offset_of(facts, at) : facts[ImageDepth] * facts[ImageSlicePitch];
}

// Intel's block accesses see rows of plain bytes, and take x in bytes.

static int last_block_start(Facts facts, int size) {
  return (int)facts[ImageWidth] * (int)format_byte(facts, FormatTexelSize) - size;
}

/// Of `size` bytes, moved inside the image if need be.
long lockstep_image_block_offset(Facts facts, int x, int y, int size) {
  return clamp_index(y, facts[ImageHeight]) * facts[ImageRowPitch] +
         max(min(x, last_block_start(facts, size)), 0);
}

bool lockstep_image_has_block(Facts facts, int x, int y, int size) {
  return x >= 0 & x <= last_block_start(facts, size) & (uint)y < (uint)facts[ImageHeight];
}

#include "emulator/device/shader/texels.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emulator/device/error.hpp"

namespace lockstep::device {
namespace {

using enum ChannelType;

/// What channels of some element type are to a shader that sees floats, and to one that sees integers.
struct Meaning {
  std::string_view element;
  std::optional<ChannelType> real;
  std::optional<ChannelType> integer;
};

constexpr Meaning kMeanings[] = {
    {"uchar", Unorm8, Unsigned8}, {"char", Snorm8, Signed8}, {"ushort", Unorm16, Unsigned16},
    {"short", Snorm16, Signed16}, {"uint", {}, Unsigned32},  {"int", {}, Signed32},
    {"half", Half, {}},           {"float", Float, {}},
};

ImageFormat find_format(const frontend::TexelFormat& wanted, std::string_view element, uint64_t channels) {
  if (!wanted.name.empty() && (element != wanted.element || channels != wanted.channels)) {
    refuse(Problem::ArgumentValue, "a texel of the format {} is {} of {}, not {} of {}", wanted.name,
           wanted.channels, wanted.element, channels, element);
  }
  if (wanted.is_packed) {
    return {ChannelOrder::Rgba, Unorm1010102,    wanted.is_real ? TexelUnorm : TexelUnsigned,
            sizeof(uint32_t),   {0, 10, 20, 30}, {10, 10, 10, 2}};
  }
  const auto* meaning = std::ranges::find(kMeanings, element, &Meaning::element);
  const std::optional<ChannelType> type = meaning == std::end(kMeanings) ? std::nullopt
                                          : wanted.is_real               ? meaning->real
                                                                         : meaning->integer;
  if (!type || (channels != 1 && channels != 2 && channels != 4)) {
    refuse(Problem::ArgumentValue, "there is no format of {} whose texel is {} of {}",
           wanted.is_real ? "floats" : "integers", channels, element);
  }
  return *ImageFormat::find(channels == 1   ? ChannelOrder::R
                            : channels == 2 ? ChannelOrder::Rg
                                            : ChannelOrder::Rgba,
                            *type);
}

}  // namespace

Image lay_out_image(const frontend::Resource& resource, std::string_view element,
                    std::vector<uint64_t> shape) {
  const frontend::ImageType type = *resource.image;
  const size_t rank = axes(type) + (is_array(type) ? 1 : 0);
  if (shape.size() == rank) shape.push_back(1);
  if (shape.size() != rank + 1) {
    refuse(Problem::ArgumentValue, "it takes an array of shape {}{}width x channels, not {}",
           is_array(type)                        ? "layers x "
           : type == frontend::ImageType::Volume ? "depth x "
                                                 : "",
           axes(type) > 1 ? "height x " : "", fmt::join(shape, "x"));
  }
  Image image{type, find_format(resource.texel, element, shape.back()), {1, 1, 1}};
  for (unsigned axis = 0; axis < axes(type); ++axis) image.size[axis] = shape[rank - 1 - axis];
  if (is_array(type)) image.size[2] = shape[0];
  const Region most = max_image_size(type);
  if (!std::ranges::equal(image.size, most, std::less_equal())) {
    refuse(Problem::ArgumentValue, "its size, {}, is past the device's limits of {}",
           fmt::join(image.size, "x"), fmt::join(most, "x"));
  }
  image.row_pitch = image.size[0] * image.format.texel_size;
  image.slice_pitch = image.size[1] * image.row_pitch;
  return image;
}

}  // namespace lockstep::device

#pragma once

#include <string_view>
#include <vector>

#include "emulator/device/image.hpp"
#include "frontend/shader.hpp"

namespace lockstep::device {

/// The image, still without storage, that a row-major array of such elements and shape is to a shader.
/// Throws an Error if they do not suit the format that it declares.
Image lay_out_image(const frontend::Resource& resource, std::string_view element,
                    std::vector<uint64_t> shape);

}  // namespace lockstep::device

#include "emulator/icd/image.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "emulator/icd/memory.hpp"
#include "emulator/icd/query.hpp"

namespace lockstep::icd {
namespace {

using device::ChannelOrder;
using device::ChannelType;
using device::ImageFormat;
using frontend::ImageType;

/// Indexed by ImageType.
constexpr std::array<cl_mem_object_type, 6> kObjectTypes = {
    CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE1D_BUFFER, CL_MEM_OBJECT_IMAGE1D_ARRAY,
    CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE2D_ARRAY,  CL_MEM_OBJECT_IMAGE3D};

ImageType image_type(cl_mem_object_type type, cl_int code) {
  const auto* found = std::ranges::find(kObjectTypes, type);
  if (found == kObjectTypes.end()) fail(code, "{:#x} is not a type of image", type);
  return static_cast<ImageType>(found - kObjectTypes.begin());
}

bool has_slices(ImageType type) { return is_array(type) || type == ImageType::Volume; }

bool has_images(const std::shared_ptr<Device>& device) { return device->description().images; }

cl_image_format to_api(const ImageFormat& format) {
  return {CL_R + static_cast<cl_uint>(format.order), CL_SNORM_INT8 + static_cast<cl_uint>(format.type)};
}

bool is_supported(const ImageFormat& format, cl_mem_flags flags, ImageType type) {
  if (format.order == ChannelOrder::Depth && axes(type) != 2) return false;
  return format.is_writable_by_kernels() || flags & CL_MEM_READ_ONLY;
}

/// Whether OpenCL defines the format, which the device may still lack.
bool is_defined(const cl_image_format& format) {
  const auto [order, type] = format;
  if (order < CL_R || order > CL_ABGR || type < CL_SNORM_INT8 || type > CL_UNORM_INT_101010_2) return false;
  const bool packs_three = type >= CL_UNORM_SHORT_565 && type <= CL_UNORM_INT_101010;
  return packs_three == (order == CL_RGB || order == CL_RGBx) &&
         (type != CL_UNORM_INT_101010_2 || order == CL_RGBA);
}

ImageFormat find_format(const cl_image_format* given, cl_mem_flags flags, ImageType image) {
  require(given, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format is null");
  const auto [order, type] = *given;
  if (!is_defined(*given)) {
    fail(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "channel order {:#x} and type {:#x} make no format", order,
         type);
  }
  const std::optional<ImageFormat> format = ImageFormat::find(static_cast<ChannelOrder>(order - CL_R),
                                                              static_cast<ChannelType>(type - CL_SNORM_INT8));
  // SYCL asks for CL_MEM_READ_WRITE even if its kernels only read, so writing is refused with the argument.
  if (!format || !is_supported(*format, flags & CL_MEM_WRITE_ONLY ? flags : CL_MEM_READ_ONLY, image)) {
    fail(CL_IMAGE_FORMAT_NOT_SUPPORTED,
         "channel order {:#x} with type {:#x} is not supported for this type of image and these flags", order,
         type);
  }
  return *format;
}

device::Region checked_size(const cl_image_desc& description, ImageType type, cl_int code_if_empty) {
  const size_t depth = type == ImageType::Volume ? description.image_depth : 1;
  const device::Region size = {description.image_width, axes(type) > 1 ? description.image_height : 1,
                               is_array(type) ? description.image_array_size : depth};
  const device::Region most = device::max_image_size(type);
  for (size_t axis = 0; axis < size.size(); ++axis) {
    if (size[axis] != 0 && size[axis] <= most[axis]) continue;
    fail(size[axis] == 0 ? code_if_empty : CL_INVALID_IMAGE_SIZE,
         "an image of this type has from 1x1x1 to {} texels, not {}", fmt::join(most, "x"),
         fmt::join(size, "x"));
  }
  return size;
}

/// A pitch of 0 packs tightly.
void set_pitches(device::Image& image, size_t row_pitch, size_t slice_pitch, cl_int code) {
  constexpr size_t kAddressSpace = size_t{1} << 48;  // So that no product below overflows.
  const size_t texel_size = image.format.texel_size;
  const size_t row_size = image.size[0] * texel_size;
  image.row_pitch = row_pitch != 0 ? row_pitch : row_size;
  if (image.row_pitch < row_size || image.row_pitch % texel_size != 0 || row_pitch > kAddressSpace) {
    fail(code, "the row pitch {} does not suit rows of {} texels of {} bytes", row_pitch, image.size[0],
         texel_size);
  }
  const size_t slice_size = image.size[1] * image.row_pitch;
  image.slice_pitch = slice_pitch != 0 && has_slices(image.type) ? slice_pitch : slice_size;
  if (image.slice_pitch < slice_size || image.slice_pitch % image.row_pitch != 0 ||
      image.slice_pitch > kAddressSpace) {
    fail(code, "the slice pitch {} does not suit slices of {} rows of {} bytes", slice_pitch, image.size[1],
         image.row_pitch);
  }
}

/// Orders that differ only in how the same channels are read have the same plain order.
ChannelOrder plain_order(ChannelOrder order) {
  using enum ChannelOrder;
  return order == Srgba ? Rgba : order == Sbgra ? Bgra : order == Depth ? R : order;
}

/// Lays an image over the buffer, or the other image, that it is made from.
void share_storage(device::Image& image, const Memory& parent, size_t row_pitch) {
  require(
      !parent.pipe && (image.type == ImageType::Plane || (image.type == ImageType::Buffer && !parent.image)),
      CL_INVALID_IMAGE_DESCRIPTOR, "an image of this type cannot be made from this memory object");
  if (const std::optional<device::Image>& other = parent.image) {
    require(other->type == image.type && other->size == image.size &&
                (row_pitch == 0 || row_pitch == other->row_pitch),
            CL_INVALID_IMAGE_DESCRIPTOR,
            "an image must have the type, size and pitch of the one it is made from");
    require(other->format.type == image.format.type &&
                plain_order(other->format.order) == plain_order(image.format.order),
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
            "the format does not suit the image that this one is made from");
    row_pitch = other->row_pitch;
  }
  set_pitches(image, row_pitch, 0, CL_INVALID_IMAGE_DESCRIPTOR);
  if (image.byte_size() > parent.core->size()) {
    fail(CL_INVALID_IMAGE_SIZE, "the image needs {} bytes, and the buffer has {}", image.byte_size(),
         parent.core->size());
  }
  image.storage = device::Buffer::slice(parent.core, 0, image.byte_size());
}

/// The image comes with the pitches of the host's data, and keeps them only if it stays there.
void own_storage(device::Image& image, Context& context, cl_mem_flags flags, void* host) {
  const device::Box given = image.box(image.size, image.row_pitch, image.slice_pitch);
  if (!(flags & CL_MEM_USE_HOST_PTR)) set_pitches(image, 0, 0, CL_INVALID_IMAGE_SIZE);
  if (const uint64_t most = context.memory_limits().max_allocation; image.byte_size() > most) {
    fail(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the image needs {} bytes, and the device allows {}",
         image.byte_size(), most);
  }
  image.storage = make_storage(context, flags, image.byte_size(), host);
  if (flags & CL_MEM_COPY_HOST_PTR) {
    device::copy_box(context.devices.front()->core->workers(), image.place({}, image.size),
                     {static_cast<std::byte*>(host), given});
  }
}

/// `bad_shape` is the code for a wrong size or pitch, which differs between the old functions and the new.
std::shared_ptr<Memory> make_image(const std::shared_ptr<Context>& context, cl_mem_flags flags,
                                   const cl_image_format* format, const cl_image_desc* description,
                                   void* host, cl_int bad_shape = CL_INVALID_IMAGE_DESCRIPTOR) {
  require_images(context->devices);
  check_memory_flags(flags);
  require(description, CL_INVALID_IMAGE_DESCRIPTOR, "the description is null");
  const ImageType type = image_type(description->image_type, CL_INVALID_IMAGE_DESCRIPTOR);
  require(description->num_mip_levels == 0 && description->num_samples == 0, CL_INVALID_IMAGE_DESCRIPTOR,
          "the device has neither mipmaps nor multisampled images");
  auto memory = std::make_shared<Memory>(context);
  memory->flags = flags == 0 ? CL_MEM_READ_WRITE : flags;
  if (description->buffer || type == ImageType::Buffer) {
    memory->parent = unwrap_in<Memory>(context, description->buffer, CL_INVALID_IMAGE_DESCRIPTOR);
    memory->flags = inherit_flags(flags, memory->parent->flags);
  }
  device::Image image{type, find_format(format, memory->flags, type),
                      checked_size(*description, type, bad_shape)};
  check_host_pointer(flags, host);
  if (memory->parent) {
    share_storage(image, *memory->parent, type == ImageType::Buffer ? 0 : description->image_row_pitch);
  } else {
    require(host || (description->image_row_pitch == 0 &&
                     (description->image_slice_pitch == 0 || !has_slices(type))),
            bad_shape, "an image without a host pointer cannot be given pitches");
    set_pitches(image, description->image_row_pitch, description->image_slice_pitch, bad_shape);
    own_storage(image, *context, flags, host);
  }
  memory->core = image.storage;
  memory->image = std::move(image);
  return memory;
}

Answer image_info(const Memory& memory, cl_image_info name) {
  const device::Image& image = memory.as_image();
  switch (name) {
    case CL_IMAGE_FORMAT: return value<cl_image_format>(to_api(image.format));
    case CL_IMAGE_ELEMENT_SIZE: return value<size_t>(image.format.texel_size);
    case CL_IMAGE_ROW_PITCH: return value<size_t>(image.row_pitch);
    case CL_IMAGE_SLICE_PITCH: return value<size_t>(reported_slice_pitch(image));
    case CL_IMAGE_WIDTH: return value<size_t>(image.size[0]);
    case CL_IMAGE_HEIGHT: return value<size_t>(axes(image.type) > 1 ? image.size[1] : 0);
    case CL_IMAGE_DEPTH: return value<size_t>(axes(image.type) > 2 ? image.size[2] : 0);
    case CL_IMAGE_ARRAY_SIZE: return value<size_t>(is_array(image.type) ? image.size[2] : 0);
    case CL_IMAGE_BUFFER: return handle(memory.parent);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES: return value<cl_uint>(0);
    default: unknown_query(name);
  }
}

}  // namespace

void require_images(const Devices& devices) {
  require(std::ranges::any_of(devices, has_images), CL_INVALID_OPERATION,
          "the device has no images or samplers");
}

cl_mem_object_type object_type(ImageType type) { return kObjectTypes[static_cast<size_t>(type)]; }

size_t reported_slice_pitch(const device::Image& image) {
  return has_slices(image.type) ? image.slice_pitch : 0;
}

}  // namespace lockstep::icd

using namespace lockstep::icd;

cl_mem clCreateImage(cl_context handle, cl_mem_flags flags, const cl_image_format* format,
                     const cl_image_desc* description, void* host, cl_int* code) {
  return api_create<Context>(handle, code, [&](const auto& context) {
    return publish(make_image(context, flags, format, description, host));
  });
}

cl_mem clCreateImageWithProperties(cl_context handle, const cl_mem_properties* properties, cl_mem_flags flags,
                                   const cl_image_format* format, const cl_image_desc* description,
                                   void* host, cl_int* code) {
  return api_create<Context>(handle, code, [&](const auto& context) {
    std::vector<cl_mem_properties> checked = memory_properties(properties);
    const std::shared_ptr<Memory> memory = make_image(context, flags, format, description, host);
    memory->properties = std::move(checked);
    return publish(memory);
  });
}

cl_mem clCreateImage2D(cl_context handle, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t row_pitch, void* host, cl_int* code) {
  return api_create<Context>(handle, code, [&](const auto& context) {
    const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, width, height, 1, 1, row_pitch};
    return publish(make_image(context, flags, format, &description, host, CL_INVALID_IMAGE_SIZE));
  });
}

cl_mem clCreateImage3D(cl_context handle, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void* host,
                       cl_int* code) {
  return api_create<Context>(handle, code, [&](const auto& context) {
    require(depth > 1, CL_INVALID_IMAGE_SIZE, "this function makes only images with a depth of 2 or more");
    const cl_image_desc description{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 1, row_pitch, slice_pitch};
    return publish(make_image(context, flags, format, &description, host, CL_INVALID_IMAGE_SIZE));
  });
}

cl_int clGetImageInfo(cl_mem image, cl_image_info name, size_t capacity, void* data, size_t* size) {
  return api_query<Memory>(image, name, {capacity, data, size}, image_info);
}

cl_int clGetSupportedImageFormats(cl_context handle, cl_mem_flags flags, cl_mem_object_type object,
                                  cl_uint capacity, cl_image_format* formats, cl_uint* count) {
  return api_call<Context>(handle, [&](const auto& context) {
    check_memory_flags(flags & ~CL_MEM_KERNEL_READ_AND_WRITE);
    const ImageType type = image_type(object, CL_INVALID_VALUE);
    require(!formats || capacity > 0, CL_INVALID_VALUE, "there is no room in the list of formats");
    const bool has_any = std::ranges::any_of(context->devices, has_images);
    cl_uint found = 0;
    for (const ImageFormat& format : ImageFormat::all()) {
      if (!has_any || !is_supported(format, flags, type)) continue;
      if (formats && found < capacity) formats[found] = to_api(format);
      ++found;
    }
    if (count) *count = found;
  });
}

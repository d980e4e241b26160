#include <cstring>

#include "emulator/device/recording.hpp"
#include "emulator/icd/checks.hpp"
#include "emulator/icd/command.hpp"
#include "emulator/icd/image.hpp"

namespace lockstep::icd {
namespace {

using device::Direction;

/// The texels of an image that a command names.
class Part {
 public:
  Part(const Command& command, cl_mem handle, const size_t* origin, const size_t* size)
      : memory(find_image(command, handle)),
        image(memory->as_image()),
        region(with_layer_last(to_region(size, "the region"))),
        texels(image.place(with_layer_last(to_region(origin, "an origin")), region)) {}

  /// As many texels in the host's memory.
  device::PlacedBox on_host(const void* host, size_t row_pitch, size_t slice_pitch) const {
    require_pointer(host, "the host pointer");
    require(slice_pitch == 0 || reported_slice_pitch(image) != 0, CL_INVALID_VALUE,
            "the slice pitch must be 0 for an image that has neither slices nor layers");
    return {static_cast<std::byte*>(const_cast<void*>(host)), image.box(region, row_pitch, slice_pitch)};
  }

  /// As many texels, packed tightly in a buffer.
  device::PlacedBox in_buffer(const Memory& buffer, size_t offset) const {
    require(memory->parent.get() != &buffer || image.type != frontend::ImageType::Buffer,
            CL_INVALID_MEM_OBJECT, "the image was made from this very buffer");
    const device::Box box = image.box(region, 0, 0);
    return {buffer.core->at(offset, box.extent()), box};
  }

  const std::shared_ptr<Memory> memory;
  const device::Image& image;
  const device::Region region;
  const device::PlacedBox texels;

 private:
  static std::shared_ptr<Memory> find_image(const Command& command, cl_mem handle) {
    require_images({command.queue()->device});
    return unwrap_in<Memory>(command.context(), handle);
  }

  device::Region with_layer_last(device::Region given) const {
    if (image.type == frontend::ImageType::LineArray) std::swap(given[1], given[2]);
    return given;
  }
};

}  // namespace
}  // namespace lockstep::icd

using namespace lockstep::icd;
namespace device = lockstep::device;

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t* origin,
                          const size_t* region, size_t row_pitch, size_t slice_pitch, void* host,
                          cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return api_enqueue(queue, CL_COMMAND_READ_IMAGE, {wait_count, wait_list, event},
                     [&](const Command& command) {
                       const Part source(command, image, origin, region);
                       const device::PlacedBox target = source.on_host(host, row_pitch, slice_pitch);
                       source.memory->check_host_may_read();
                       command.submit_transfer(blocking, copy(target, source.texels, Direction::ToHost),
                                               source.memory->core);
                     });
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t* origin,
                           const size_t* region, size_t row_pitch, size_t slice_pitch, const void* host,
                           cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return api_enqueue(queue, CL_COMMAND_WRITE_IMAGE, {wait_count, wait_list, event},
                     [&](const Command& command) {
                       const Part target(command, image, origin, region);
                       const device::PlacedBox source = target.on_host(host, row_pitch, slice_pitch);
                       target.memory->check_host_may_write();
                       command.submit_transfer(blocking, copy(target.texels, source, Direction::FromHost),
                                               target.memory->core);
                     });
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem source_image, cl_mem target_image,
                          const size_t* source_origin, const size_t* target_origin, const size_t* region,
                          cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return api_enqueue(queue, CL_COMMAND_COPY_IMAGE, {wait_count, wait_list, event},
                     [&](const Command& command) {
                       const Part source(command, source_image, source_origin, region);
                       const Part target(command, target_image, target_origin, region);
                       require(source.image.format.order == target.image.format.order &&
                                   source.image.format.type == target.image.format.type,
                               CL_IMAGE_FORMAT_MISMATCH, "the two images have different formats");
                       require(!device::overlap(source.texels, target.texels), CL_MEM_COPY_OVERLAP,
                               "the source and the target overlap");
                       command.submit_transfer(false, copy(target.texels, source.texels, Direction::OnDevice),
                                               source.memory->core, target.memory->core);
                     });
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t* origin,
                                  const size_t* region, size_t offset, cl_uint wait_count,
                                  const cl_event* wait_list, cl_event* event) {
  return api_enqueue(
      queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, {wait_count, wait_list, event}, [&](const Command& command) {
        const Part source(command, image, origin, region);
        const std::shared_ptr<Memory> target = command.memory(buffer);
        command.submit_transfer(false,
                                copy(source.in_buffer(*target, offset), source.texels, Direction::OnDevice),
                                source.memory->core, target->core);
      });
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                                  const size_t* origin, const size_t* region, cl_uint wait_count,
                                  const cl_event* wait_list, cl_event* event) {
  return api_enqueue(
      queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, {wait_count, wait_list, event}, [&](const Command& command) {
        const Part target(command, image, origin, region);
        const std::shared_ptr<Memory> source = command.memory(buffer);
        command.submit_transfer(false,
                                copy(target.texels, target.in_buffer(*source, offset), Direction::OnDevice),
                                source->core, target.memory->core);
      });
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void* color, const size_t* origin,
                          const size_t* region, cl_uint wait_count, const cl_event* wait_list,
                          cl_event* event) {
  return api_enqueue(queue, CL_COMMAND_FILL_IMAGE, {wait_count, wait_list, event},
                     [&](const Command& command) {
                       const Part target(command, image, origin, region);
                       require_pointer(color, "the colour");
                       const device::ImageFormat& format = target.image.format;
                       std::array<uint32_t, 4> bits{};
                       std::memcpy(bits.data(), color,
                                   format.order == device::ChannelOrder::Depth ? sizeof(float) : sizeof bits);
                       command.submit_transfer(
                           false,
                           [texels = target.texels, texel = format.encode(bits)](device::Workers& workers) {
                             device::fill_box(workers, texels, texel);
                           },
                           target.memory->core);
                     });
}

void* clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                        const size_t* origin, const size_t* region, size_t* row_pitch, size_t* slice_pitch,
                        cl_uint wait_count, const cl_event* wait_list, cl_event* event, cl_int* code) {
  return api_create<Queue>(queue, code, [&](const auto& owner) -> void* {
    const Command command(owner, CL_COMMAND_MAP_IMAGE, {wait_count, wait_list, event});
    const Part part(command, image, origin, region);
    check_map_flags(flags);
    require_pointer(row_pitch, "the place for the row pitch");
    if (reported_slice_pitch(part.image) != 0) require_pointer(slice_pitch, "the place for the slice pitch");
    part.memory->check_host_may_map(flags);
    command.submit_transfer(
        blocking,
        [flags, texels = part.texels](device::Workers&) {
          if (flags & CL_MAP_READ) device::record_transfer(Direction::ToHost, texels, texels);
          const device::Box& box = texels.box;
          note_mapping(texels.start, box.extent(), flags,
                       /*excludes_kernels=*/box.extent() == box.row_count() * box.row_size());
        },
        part.memory->core);
    part.memory->add_mapping(part.texels.start);
    *row_pitch = part.image.row_pitch;
    if (slice_pitch) *slice_pitch = reported_slice_pitch(part.image);
    return part.texels.start;
  });
}

#include <algorithm>
#include <deque>

#include "emulator/check/host_memory.hpp"
#include "emulator/cli/bindings.hpp"
#include "emulator/cli/data/shader_values.hpp"
#include "emulator/cli/error.hpp"
#include "emulator/cli/range.hpp"
#include "emulator/device/recording.hpp"
#include "emulator/device/shader/arguments.hpp"

namespace lockstep::cli {
namespace {

using device::Target;
using frontend::Field;
using frontend::Resource;
using frontend::Shader;

struct Given {
  Target target;
  std::string_view text;
};

std::vector<Given> match(const Shader& shader, const std::vector<std::string>& texts) {
  std::vector<device::Request> requests;
  for (const std::string& text : texts) {
    const Assignment assignment(text);
    requests.push_back({assignment.name, !spells_buffer(text) && text.find(',') == std::string::npos});
  }
  std::vector<Given> all;
  for (const Target& target : device::match_targets(shader, requests))
    all.push_back({target, Assignment(texts[all.size()]).value});
  return all;
}

frontend::Specializations parse_constants(const Shader& shader, const std::vector<Given>& all) {
  frontend::Specializations values;
  for (const Given& given : all) {
    if (!given.target.is_constant) continue;
    const frontend::SpecializationConstant& constant = shader.constants[given.target.index];
    values[constant.id] =
        concerning(describe(shader, given.target), [&] { return parse_constant(given.text, constant); });
  }
  return values;
}

/// Whether the array's shape says that each of its rows takes this many bytes.
bool has_rows_of(const Array& array, uint64_t bytes) {
  return array.shape.size() > 1 && array.bytes.size() == array.shape[0] * bytes;
}

class ShaderBindings final : public Bindings {
 public:
  ShaderBindings(const device::Kernel& kernel, const device::Description& device,
                 const std::vector<Given>& all)
      : kernel_(kernel), shader_(*kernel.signature().shader), device_(device), gathered_(kernel, device) {
    for (const Given& given : all) {
      if (!given.target.is_constant) bind(given);
    }
    given_count_ = buffers_.size();
    arguments_ = &gathered_.finish();
  }

  const device::Kernel& kernel() const override { return kernel_; }
  const device::Arguments& arguments() const override { return *arguments_; }
  std::string name_of(size_t buffer) const override {
    return device::name_of(shader_, buffers_[buffer].target);
  }

  size_t find_buffer(std::string_view name) override {
    const Target target = device::find_target(shader_, name);
    if (target.is_constant) reject("{} is not a buffer", describe(shader_, target));
    const std::vector<Field>& fields = shader_.resources[target.index].block.fields;
    const bool is_all_one = fields.size() == 1 && fields[0].offset == 0 && device::is_dense(fields[0]);
    const auto found = std::ranges::find_if(buffers_, [&](const Buffer& buffer) {
      return buffer.target == target || (is_all_one && buffer.target.index == target.index);
    });
    if (found != buffers_.end()) return found - buffers_.begin();
    if (gathered_.memory(target.index).empty()) reject("{} was given no argument", describe(shader_, target));
    buffers_.push_back({target});
    return buffers_.size() - 1;
  }

  std::vector<size_t> outputs() const override {
    std::vector<size_t> indices;
    for (size_t index = 0; index < given_count_; ++index) {
      const Buffer& buffer = buffers_[index];
      if (buffer.is_pointee || !shader_.resources[buffer.target.index].is_read_only) indices.push_back(index);
    }
    return indices;
  }

  const Array& contents(size_t index) override {
    Buffer& buffer = buffers_[index];
    if (!buffer.memory) return buffer.array = read(buffer.target);
    gathered_.copy_back();
    buffer.array.bytes.assign(reinterpret_cast<const char*>(buffer.memory->data()), buffer.memory->size());
    return buffer.array;
  }

  Array parse(size_t index, std::string_view text) const override {
    const Buffer& buffer = buffers_[index];
    const Resource& resource = shader_.resources[buffer.target.index];
    const ShaderValueContext context{
        buffer.target.index + buffer.target.field.value_or(0) * shader_.resources.size(),
        device_.max_allocation, buffer.memory ? buffer.array.type.name : ""};
    if (resource.image) return parse_texels(text, resource.texel, context);
    if (!buffer.target.field) return parse_block(text, resource.block, context);
    const Field& field = field_of(buffer.target);
    if (!buffer.is_pointee) return parse_field(text, field, context);
    return parse_block(text, field.pointee ? *field.pointee : frontend::Block(), context);
  }

  void record(size_t index) override {
    const Array& array = contents(index);
    const bool has_vectors = array.shape.size() > 1 && array.shape.back() <= 4;
    device::record_values(shader_.name + '.' + name_of(index), std::string(array.type.name),
                          has_vectors ? array.shape.back() : 1, array.bytes);
  }

 private:
  /// An argument, or else another way to look at the memory of one.
  struct Buffer {
    Target target;
    bool is_pointee = false;  ///< The target holds its address.
    Array array;
    std::shared_ptr<device::Buffer> memory;
  };

  const Field& field_of(const Target& target) const {
    return shader_.resources[target.index].block.fields[*target.field];
  }

  bool takes_address(const Given& given) const {
    if (!given.target.field) return false;
    const Field& field = field_of(given.target);
    return device::holds_address(shader_.resources[given.target.index], field) &&
           (field.pointee ? given.text != "0" : spells_buffer(given.text));
  }

  void bind(const Given& given) {
    Target target = given.target;
    const Resource& resource = shader_.resources[target.index];
    Buffer& buffer = buffers_.emplace_back(Buffer{target, takes_address(given)});
    buffer.array =
        concerning(describe(shader_, target), [&] { return parse(buffers_.size() - 1, given.text); });
    const Array& array = buffer.array;
    buffer.memory = device::Buffer::allocate(device_, array.bytes.size());
    const device::Bytes bytes(buffer.memory->data(), array.bytes.size());
    std::ranges::copy(std::as_bytes(std::span(array.bytes)), bytes.begin());
    if (array.is_undefined) check::track_contents(bytes.data(), bytes.size(), false);

    if (resource.image) return gathered_.set_image(target.index, bytes, array.type.name, array.shape);
    if (buffer.is_pointee) return gathered_.set_address(target, bytes);
    // The shape of an array overrules the name as to whether it has the gaps.
    const std::vector<Field>& fields = resource.block.fields;
    if (!target.field && fields.size() == 1 && fields[0].is_array && device::has_gaps(fields[0]) &&
        has_rows_of(array, device::item_size(fields[0]))) {
      target.field = 0;
    }
    if (!target.field) return gathered_.set_block(target.index, bytes);
    const Field& field = field_of(target);
    const bool has_gaps = field.is_array && has_rows_of(array, device::item_stride(field));
    gathered_.set_field(target, has_gaps && device::has_gaps(field) ? device::with_gaps(field) : field,
                        bytes);
  }

  Array read(const Target& target) const {
    const device::ConstBytes memory = gathered_.memory(target.index);
    Field field = target.field ? field_of(target) : as_field(shader_.resources[target.index].block);
    field = device::with_length(field, (memory.size() - field.offset) / device::item_stride(field));
    const std::vector<std::byte> numbers = device::gather(field, memory);
    Array array{ElementType::named(field.element).value_or(kByte)};
    for (const Field::Axis& axis : field.axes) array.shape.push_back(axis.count);
    if (array.shape.empty()) array.shape = {1};
    array.bytes.assign(reinterpret_cast<const char*>(numbers.data()), numbers.size());
    return array;
  }

  device::Kernel kernel_;
  const Shader& shader_;
  const device::Description& device_;
  std::deque<Buffer> buffers_;
  size_t given_count_ = 0;
  device::ShaderArguments gathered_;
  const device::Arguments* arguments_ = nullptr;
};

}  // namespace

std::unique_ptr<Bindings> bind_shader(const device::Binary& binary, const device::Kernel& kernel,
                                      const device::Description& device, const LaunchOptions& launch) {
  const std::vector<std::string>& texts = launch.arguments;
  // A constant may change the length of an array of descriptors, so names are matched again afterwards.
  std::vector<std::string> constants;
  const Shader& shader = *kernel.signature().shader;
  for (const std::string& text : texts) {
    if (device::names_constant(shader, Assignment(text).name)) constants.push_back(text);
  }
  frontend::Specializations values = parse_constants(shader, match(shader, constants));
  if (!launch.local.empty()) device::add_local_size(values, shader, parse_local(launch.local));
  const device::Kernel specialized = device::specialize(kernel, device, binary, values);
  return std::make_unique<ShaderBindings>(specialized, device, match(*specialized.signature().shader, texts));
}

}  // namespace lockstep::cli

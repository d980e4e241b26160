#include "emulator/cli/bindings.hpp"

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "emulator/check/host_memory.hpp"
#include "emulator/cli/error.hpp"
#include "emulator/cli/text.hpp"
#include "emulator/device/declaration.hpp"
#include "emulator/device/recording.hpp"

namespace lockstep::cli {

using frontend::KernelParameter;

namespace {

/// Buffers are known by the index of their parameter.
class KernelBindings final : public Bindings {
 public:
  KernelBindings(const device::Kernel& kernel, const device::Description& device,
                 const std::vector<std::string>& texts);

  const device::Kernel& kernel() const override { return kernel_; }
  const device::Arguments& arguments() const override { return arguments_; }
  size_t find_buffer(std::string_view name) override;
  std::vector<size_t> outputs() const override;
  std::string name_of(size_t index) const override;
  const Array& contents(size_t index) override;
  Array parse(size_t index, std::string_view text) const override;
  void record(size_t index) override {
    device::record_read(buffers_[index].memory->data(), buffers_[index].memory->size());
  }

 private:
  struct BoundBuffer {
    Array array;
    std::shared_ptr<device::Buffer> memory;
  };

  const std::vector<frontend::KernelParameter>& parameters() const { return kernel_.signature().parameters; }
  /// "global const float* in"
  std::string declaration(size_t index) const;
  std::string signature() const;
  size_t find(std::string_view name) const;
  std::vector<std::string_view> match(const std::vector<std::string>& texts) const;
  void bind(size_t index, std::string_view text);

  device::Kernel kernel_;
  const device::Description& device_;
  device::Arguments arguments_;
  std::vector<BoundBuffer> buffers_;
};

KernelBindings::KernelBindings(const device::Kernel& kernel, const device::Description& device,
                               const std::vector<std::string>& texts)
    : kernel_(kernel), device_(device), arguments_(kernel), buffers_(parameters().size()) {
  const std::vector<std::string_view> values = match(texts);
  for (size_t index = 0; index < values.size(); ++index)
    concerning(fmt::format("argument {} ({})", index, declaration(index)),
               [&] { bind(index, values[index]); });
}

size_t KernelBindings::find_buffer(std::string_view name) {
  const size_t index = find(name);
  if (!buffers_[index].memory) reject("'{}' is not a buffer", declaration(index));
  return index;
}

std::vector<size_t> KernelBindings::outputs() const {
  std::vector<size_t> indices;
  for (size_t index = 0; index < buffers_.size(); ++index) {
    const KernelParameter& parameter = parameters()[index];
    if (buffers_[index].memory && parameter.space == isa::Space::Global && !parameter.is_const)
      indices.push_back(index);
  }
  return indices;
}

std::string KernelBindings::name_of(size_t index) const {
  return parameters()[index].name.empty() ? std::to_string(index) : parameters()[index].name;
}

const Array& KernelBindings::contents(size_t index) {
  BoundBuffer& bound = buffers_[index];
  from_device(bound.array, parameters()[index], bound.memory->data());
  return bound.array;
}

Array KernelBindings::parse(size_t index, std::string_view text) const {
  return parse_value(text, {parameters()[index], index, device_.max_allocation});
}

std::string KernelBindings::declaration(size_t index) const {
  return device::declaration(parameters()[index]);
}

std::string KernelBindings::signature() const { return device::declaration(kernel_.signature()); }

size_t KernelBindings::find(std::string_view name) const {
  for (size_t index = 0; index < parameters().size(); ++index) {
    if (name == name_of(index) || parse_whole<size_t>(name) == index) return index;
  }
  reject("there is no parameter '{}' in {}", name, signature());
}

std::vector<std::string_view> KernelBindings::match(const std::vector<std::string>& texts) const {
  for (size_t index = 0; index < parameters().size(); ++index) {
    const KernelParameter& parameter = parameters()[index];
    if (!parameter.is_pipe && !parameter.image && !parameter.is_sampler) continue;
    reject("{} is {}, which only a host program can create: run one with 'lockstep exec'",
           arguments_.name_of(index),
           parameter.is_pipe ? "a pipe"
           : parameter.image ? "an image"
                             : "a sampler");
  }
  std::vector<std::optional<std::string_view>> named(parameters().size());
  std::vector<std::string_view> unnamed;
  for (const std::string& text : texts) {
    const Assignment assignment(text);
    if (assignment.name.empty())
      unnamed.push_back(assignment.value);
    else if (std::exchange(named[find(assignment.name)], assignment.value))
      reject("argument '{}' is given twice", assignment.name);
  }

  std::vector<std::string_view> values;
  std::string missing;
  auto next = unnamed.begin();
  for (size_t index = 0; index < named.size(); ++index) {
    if (named[index] || next != unnamed.end())
      values.push_back(named[index] ? *named[index] : *next++);
    else
      missing += fmt::format(" --arg {}=...", name_of(index));
  }
  if (!missing.empty()) reject("missing{} for {}", missing, signature());
  if (next != unnamed.end()) reject("there is no parameter left for '{}' in {}", *next, signature());
  return values;
}

void KernelBindings::bind(size_t index, std::string_view text) {
  const KernelParameter& parameter = parameters()[index];
  if (parameter.kind != KernelParameter::Kind::Pointer) {
    const std::string bytes = to_device(parse(index, text), parameter);
    arguments_.set_value(index, bytes.data(), bytes.size());
  } else if (parameter.space == isa::Space::Local) {
    arguments_.set_local(index, parse_local_size(text, parameter));
  } else if (text == "null") {
    arguments_.set_buffer(index, nullptr);
  } else {
    BoundBuffer& bound = buffers_[index];
    bound.array = parse(index, text);
    const std::string bytes = to_device(bound.array, parameter);
    bound.memory = device::Buffer::allocate(device_, bytes.size());
    std::memcpy(bound.memory->data(), bytes.data(), bytes.size());
    if (bound.array.is_undefined) check::track_contents(bound.memory->data(), bytes.size(), false);
    arguments_.set_buffer(index, bound.memory);
  }
}

}  // namespace

std::unique_ptr<Bindings> bind_kernel(const device::Kernel& kernel, const device::Description& device,
                                      const std::vector<std::string>& texts) {
  return std::make_unique<KernelBindings>(kernel, device, texts);
}

}  // namespace lockstep::cli

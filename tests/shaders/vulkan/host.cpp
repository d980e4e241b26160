#include "tests/shaders/vulkan/host.hpp"

#include <fmt/core.h>
#include <vulkan/vulkan.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <ranges>
#include <stdexcept>

namespace lockstep::vulkan {
namespace {

void check(VkResult result) {
  if (result != VK_SUCCESS)
    throw std::runtime_error(fmt::format("Vulkan error {}", static_cast<int>(result)));
}

/// Lavapipe, with every feature that it has. It has one queue, and one kind of memory, which the host sees.
struct Device {
  Device() {
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo request{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                       .pApplicationInfo = &application};
    check(vkCreateInstance(&request, nullptr, &instance));
    open(find_lavapipe());
    vkGetDeviceQueue(handle, 0, 0, &queue);
  }

  VkPhysicalDevice find_lavapipe() {
    uint32_t count = 0;
    check(vkEnumeratePhysicalDevices(instance, &count, nullptr));
    std::vector<VkPhysicalDevice> all(count);
    check(vkEnumeratePhysicalDevices(instance, &count, all.data()));
    for (VkPhysicalDevice each : all) {
      VkPhysicalDeviceVulkan11Properties subgroups{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
      VkPhysicalDeviceVulkan12Properties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES,
                                                &subgroups, VK_DRIVER_ID_MAX_ENUM};
      VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &driver};
      vkGetPhysicalDeviceProperties2(each, &properties);
      subgroup_size = subgroups.subgroupSize;
      if (driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE) return each;
    }
    throw std::runtime_error("lavapipe is not installed; Debian has it in mesa-vulkan-drivers");
  }

  void open(VkPhysicalDevice physical) {
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomics{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT};
    VkPhysicalDeviceVulkan13Features of_1_3{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, &atomics};
    VkPhysicalDeviceVulkan12Features of_1_2{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &of_1_3};
    VkPhysicalDeviceVulkan11Features of_1_1{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &of_1_2};
    VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &of_1_1};
    vkGetPhysicalDeviceFeatures2(physical, &features);
    const float priority = 1;
    const VkDeviceQueueCreateInfo queues{
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
    const char* const extension = VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME;
    const VkDeviceCreateInfo request{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     .pNext = &features,
                                     .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queues,
                                     .enabledExtensionCount = 1,
                                     .ppEnabledExtensionNames = &extension};
    check(vkCreateDevice(physical, &request, nullptr, &handle));
  }

  VkInstance instance = nullptr;
  VkDevice handle = nullptr;
  VkQueue queue = nullptr;
  unsigned subgroup_size = 0;
};

const Device& lavapipe() {
  static const Device device;
  return device;
}

VkDescriptorType type_of(const Descriptor& descriptor) {
  if (descriptor.image) return VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
  return descriptor.is_uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

VkFormat format_of(const Image& image) {
  static const std::map<std::string, VkFormat> formats = {{"rgba8", VK_FORMAT_R8G8B8A8_UNORM},
                                                          {"rgba16f", VK_FORMAT_R16G16B16A16_SFLOAT},
                                                          {"rgba32f", VK_FORMAT_R32G32B32A32_SFLOAT},
                                                          {"rg16i", VK_FORMAT_R16G16_SINT},
                                                          {"r32ui", VK_FORMAT_R32_UINT},
                                                          {"rgb10_a2ui", VK_FORMAT_A2B10G10R10_UINT_PACK32}};
  return formats.at(image.format);
}

VkBufferImageCopy whole(const Image& image) {
  const auto [width, height, depth] = image.size;
  const bool has_layers = is_array(image.type);
  return {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, has_layers ? depth : 1},
          .imageExtent = {width, height, has_layers ? 1 : depth}};
}

}  // namespace

class Job::State {
 public:
  explicit State(const Dispatch& dispatch) {
    pool_ = create(vkCreateCommandPool, vkDestroyCommandPool,
                   VkCommandPoolCreateInfo{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO});
    for (const Descriptor& descriptor : dispatch.descriptors) add_resource(descriptor);
    const std::vector<VkDescriptorSetLayout> layouts = make_set_layouts();
    const VkPushConstantRange push{VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                   static_cast<uint32_t>(dispatch.push_constants.size())};
    VkPipelineLayout layout =
        create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
               VkPipelineLayoutCreateInfo{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                          .setLayoutCount = static_cast<uint32_t>(layouts.size()),
                                          .pSetLayouts = layouts.data(),
                                          .pushConstantRangeCount = push.size == 0 ? 0U : 1U,
                                          .pPushConstantRanges = &push});
    VkPipeline pipeline = make_pipeline(dispatch, layout);
    const std::vector<VkDescriptorSet> sets = make_sets(layouts);
    dispatch_ = record([&](VkCommandBuffer commands) {
      vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
      vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, sets.size(), sets.data(),
                              0, nullptr);
      if (push.size != 0)
        vkCmdPushConstants(commands, layout, push.stageFlags, 0, push.size, dispatch.push_constants.data());
      vkCmdDispatch(commands, dispatch.groups[0], dispatch.groups[1], dispatch.groups[2]);
    });
  }

  ~State() {
    for (const auto& destroy : std::views::reverse(destructors_)) destroy();
  }

  void run() const { submit(dispatch_); }

  void read_back() const {
    for (const Resource& resource : resources_) {
      if (const auto& image = resource.descriptor.image) {
        const VkBufferImageCopy region = whole(*image);
        submit(record([&](VkCommandBuffer commands) {
          vkCmdCopyImageToBuffer(commands, resource.image, VK_IMAGE_LAYOUT_GENERAL, resource.buffer.buffer, 1,
                                 &region);
        }));
      }
      std::copy_n(resource.mapped, resource.descriptor.memory.size(), resource.descriptor.memory.begin());
    }
  }

 private:
  /// An image's texels pass through its buffer.
  struct Resource {
    Descriptor descriptor;
    VkDescriptorBufferInfo buffer{.range = VK_WHOLE_SIZE};
    std::byte* mapped = nullptr;
    VkImage image = nullptr;
    VkDescriptorImageInfo view{.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
  };

  template <class Info, class Handle>
  Handle create(VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info) {
    Handle handle = nullptr;
    check(make(device_, &info, nullptr, &handle));
    destructors_.emplace_back([=, device = device_] { destroy(device, handle, nullptr); });
    return handle;
  }

  VkDeviceMemory allocate(const VkMemoryRequirements& needs) {
    return create(
        vkAllocateMemory, vkFreeMemory,
        VkMemoryAllocateInfo{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size});
  }

  /// Each ends with a barrier, so that what comes next sees all that it wrote.
  VkCommandBuffer record(const std::function<void(VkCommandBuffer)>& add) const {
    const VkCommandBufferAllocateInfo request{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              .commandPool = pool_,
                                              .commandBufferCount = 1};
    VkCommandBuffer commands = nullptr;
    check(vkAllocateCommandBuffers(device_, &request, &commands));
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vkBeginCommandBuffer(commands, &begin));
    add(commands);
    const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                                  VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                         nullptr, 0, nullptr);
    check(vkEndCommandBuffer(commands));
    return commands;
  }

  static void submit(VkCommandBuffer commands) {
    const VkSubmitInfo work{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    check(vkQueueSubmit(lavapipe().queue, 1, &work, nullptr));
    check(vkQueueWaitIdle(lavapipe().queue));
  }

  void add_resource(const Descriptor& descriptor) {
    Resource& resource = resources_.emplace_back(Resource{descriptor});
    VkBuffer buffer = resource.buffer.buffer = create(
        vkCreateBuffer, vkDestroyBuffer,
        VkBufferCreateInfo{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                           .size = descriptor.memory.size(),
                           .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                    VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT});
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device_, buffer, &needs);
    VkDeviceMemory memory = allocate(needs);
    check(vkBindBufferMemory(device_, buffer, memory, 0));
    check(vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, reinterpret_cast<void**>(&resource.mapped)));
    std::ranges::copy(descriptor.memory, resource.mapped);
    if (descriptor.image) add_image(resource, *descriptor.image);
  }

  void add_image(Resource& resource, const Image& image) {
    constexpr std::array kViews = {VK_IMAGE_VIEW_TYPE_1D,       VK_IMAGE_VIEW_TYPE_1D,
                                   VK_IMAGE_VIEW_TYPE_1D_ARRAY, VK_IMAGE_VIEW_TYPE_2D,
                                   VK_IMAGE_VIEW_TYPE_2D_ARRAY, VK_IMAGE_VIEW_TYPE_3D};
    const VkBufferImageCopy region = whole(image);
    const VkImageSubresourceRange range{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0,
                                        region.imageSubresource.layerCount};
    resource.image =
        create(vkCreateImage, vkDestroyImage,
               VkImageCreateInfo{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                 .imageType = static_cast<VkImageType>(axes(image.type) - 1),
                                 .format = format_of(image),
                                 .extent = region.imageExtent,
                                 .mipLevels = 1,
                                 .arrayLayers = range.layerCount,
                                 .samples = VK_SAMPLE_COUNT_1_BIT,
                                 .usage = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                          VK_IMAGE_USAGE_TRANSFER_DST_BIT});
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device_, resource.image, &needs);
    check(vkBindImageMemory(device_, resource.image, allocate(needs), 0));
    resource.view.imageView =
        create(vkCreateImageView, vkDestroyImageView,
               VkImageViewCreateInfo{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     .image = resource.image,
                                     .viewType = kViews[static_cast<size_t>(image.type)],
                                     .format = format_of(image),
                                     .subresourceRange = range});
    submit(record([&](VkCommandBuffer commands) {
      const VkImageMemoryBarrier change{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                        .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                        .image = resource.image,
                                        .subresourceRange = range};
      vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0,
                           nullptr, 0, nullptr, 1, &change);
      vkCmdCopyBufferToImage(commands, resource.buffer.buffer, resource.image, VK_IMAGE_LAYOUT_GENERAL, 1,
                             &region);
    }));
  }

  std::vector<VkDescriptorSetLayout> make_set_layouts() {
    std::vector<std::vector<VkDescriptorSetLayoutBinding>> sets(1);
    for (const Resource& resource : resources_) {
      const Descriptor& descriptor = resource.descriptor;
      sets.resize(std::max<size_t>(sets.size(), descriptor.set + 1));
      sets[descriptor.set].push_back(
          {descriptor.binding, type_of(descriptor), 1, VK_SHADER_STAGE_COMPUTE_BIT});
    }
    std::vector<VkDescriptorSetLayout> layouts;
    layouts.reserve(sets.size());
    for (const auto& bindings : sets) {
      layouts.push_back(
          create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                 VkDescriptorSetLayoutCreateInfo{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                 .bindingCount = static_cast<uint32_t>(bindings.size()),
                                                 .pBindings = bindings.data()}));
    }
    return layouts;
  }

  std::vector<VkDescriptorSet> make_sets(const std::vector<VkDescriptorSetLayout>& layouts) {
    const auto count = static_cast<uint32_t>(layouts.size());
    std::vector<VkDescriptorPoolSize> sizes;
    sizes.reserve(resources_.size());
    for (const Resource& resource : resources_) sizes.push_back({type_of(resource.descriptor), 1});
    VkDescriptorPool pool =
        create(vkCreateDescriptorPool, vkDestroyDescriptorPool,
               VkDescriptorPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                          .maxSets = count,
                                          .poolSizeCount = static_cast<uint32_t>(sizes.size()),
                                          .pPoolSizes = sizes.data()});
    const VkDescriptorSetAllocateInfo request{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool,
                                              count, layouts.data()};
    std::vector<VkDescriptorSet> sets(count);
    check(vkAllocateDescriptorSets(device_, &request, sets.data()));
    for (const Resource& resource : resources_) {
      const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                       .dstSet = sets[resource.descriptor.set],
                                       .dstBinding = resource.descriptor.binding,
                                       .descriptorCount = 1,
                                       .descriptorType = type_of(resource.descriptor),
                                       .pImageInfo = &resource.view,
                                       .pBufferInfo = &resource.buffer};
      vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
    }
    return sets;
  }

  VkPipeline make_pipeline(const Dispatch& dispatch, VkPipelineLayout layout) {
    VkShaderModule module =
        create(vkCreateShaderModule, vkDestroyShaderModule,
               VkShaderModuleCreateInfo{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                        .codeSize = std::span(dispatch.spirv).size_bytes(),
                                        .pCode = dispatch.spirv.data()});
    std::vector<VkSpecializationMapEntry> entries;
    std::vector<uint32_t> values;
    for (const auto& [id, value] : dispatch.constants) {
      entries.push_back({id, static_cast<uint32_t>(std::span(values).size_bytes()), sizeof value});
      values.push_back(value);
    }
    const VkSpecializationInfo constants{static_cast<uint32_t>(entries.size()), entries.data(),
                                         std::span(values).size_bytes(), values.data()};
    const VkComputePipelineCreateInfo request{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                  VK_SHADER_STAGE_COMPUTE_BIT, module, dispatch.entry_point.c_str(), &constants},
        .layout = layout};
    VkPipeline pipeline = nullptr;
    check(vkCreateComputePipelines(device_, nullptr, 1, &request, nullptr, &pipeline));
    destructors_.emplace_back([=, device = device_] { vkDestroyPipeline(device, pipeline, nullptr); });
    return pipeline;
  }

  VkDevice device_ = lavapipe().handle;
  std::vector<std::function<void()>> destructors_;
  std::deque<Resource> resources_;
  VkCommandPool pool_ = nullptr;
  VkCommandBuffer dispatch_ = nullptr;
};

unsigned subgroup_size() { return lavapipe().subgroup_size; }

Job::Job(const Dispatch& dispatch) : state_(std::make_unique<State>(dispatch)) {}
Job::~Job() = default;
void Job::run() const { state_->run(); }
void Job::read_back() const { state_->read_back(); }

}  // namespace lockstep::vulkan

#include <string_view>
#include <utility>

#include "emulator/icd/unsupported.hpp"
#include "emulator/icd/variables.hpp"

namespace lockstep::icd {
namespace {

constexpr const char* kNoGraphics = "the device shares nothing with graphics APIs";
constexpr const char* kNotOffered = "the device does not offer this optional feature";

void add_supported(cl_icd_dispatch& table) {
#define OFFER(function) table.function = function
  OFFER(clGetPlatformIDs);
  OFFER(clGetPlatformInfo);
  OFFER(clGetDeviceIDs);
  OFFER(clGetDeviceInfo);
  OFFER(clCreateContext);
  OFFER(clCreateContextFromType);
  OFFER(clRetainContext);
  OFFER(clReleaseContext);
  OFFER(clGetContextInfo);
  OFFER(clCreateCommandQueue);
  OFFER(clRetainCommandQueue);
  OFFER(clReleaseCommandQueue);
  OFFER(clGetCommandQueueInfo);
  OFFER(clCreateBuffer);
  OFFER(clRetainMemObject);
  OFFER(clReleaseMemObject);
  OFFER(clGetSupportedImageFormats);
  OFFER(clCreateImage2D);
  OFFER(clCreateImage3D);
  OFFER(clGetImageInfo);
  OFFER(clCreateSampler);
  OFFER(clRetainSampler);
  OFFER(clReleaseSampler);
  OFFER(clGetSamplerInfo);
  OFFER(clEnqueueReadImage);
  OFFER(clEnqueueWriteImage);
  OFFER(clEnqueueCopyImage);
  OFFER(clEnqueueCopyImageToBuffer);
  OFFER(clEnqueueCopyBufferToImage);
  OFFER(clEnqueueMapImage);
  OFFER(clCreateImage);
  OFFER(clEnqueueFillImage);
  OFFER(clCreateSamplerWithProperties);
  OFFER(clCreateImageWithProperties);
  OFFER(clGetMemObjectInfo);
  OFFER(clCreateProgramWithSource);
  OFFER(clCreateProgramWithBinary);
  OFFER(clRetainProgram);
  OFFER(clReleaseProgram);
  OFFER(clBuildProgram);
  OFFER(clUnloadCompiler);
  OFFER(clGetProgramInfo);
  OFFER(clGetProgramBuildInfo);
  OFFER(clCreateKernel);
  OFFER(clCreateKernelsInProgram);
  OFFER(clRetainKernel);
  OFFER(clReleaseKernel);
  OFFER(clSetKernelArg);
  OFFER(clGetKernelInfo);
  OFFER(clGetKernelWorkGroupInfo);
  OFFER(clWaitForEvents);
  OFFER(clGetEventInfo);
  OFFER(clRetainEvent);
  OFFER(clReleaseEvent);
  OFFER(clGetEventProfilingInfo);
  OFFER(clFlush);
  OFFER(clFinish);
  OFFER(clEnqueueReadBuffer);
  OFFER(clEnqueueWriteBuffer);
  OFFER(clEnqueueCopyBuffer);
  OFFER(clEnqueueMapBuffer);
  OFFER(clEnqueueUnmapMemObject);
  OFFER(clEnqueueNDRangeKernel);
  OFFER(clEnqueueTask);
  OFFER(clEnqueueMarker);
  OFFER(clEnqueueWaitForEvents);
  OFFER(clEnqueueBarrier);
  OFFER(clSetEventCallback);
  OFFER(clCreateSubBuffer);
  OFFER(clCreatePipe);
  OFFER(clGetPipeInfo);
  OFFER(clSetMemObjectDestructorCallback);
  OFFER(clCreateUserEvent);
  OFFER(clSetUserEventStatus);
  OFFER(clEnqueueReadBufferRect);
  OFFER(clEnqueueWriteBufferRect);
  OFFER(clEnqueueCopyBufferRect);
  OFFER(clCreateSubDevices);
  OFFER(clRetainDevice);
  OFFER(clReleaseDevice);
  OFFER(clCreateProgramWithBuiltInKernels);
  OFFER(clCompileProgram);
  OFFER(clLinkProgram);
  OFFER(clUnloadPlatformCompiler);
  OFFER(clGetKernelArgInfo);
  OFFER(clEnqueueFillBuffer);
  OFFER(clEnqueueMigrateMemObjects);
  OFFER(clEnqueueMarkerWithWaitList);
  OFFER(clEnqueueBarrierWithWaitList);
  OFFER(clCreateCommandQueueWithProperties);
  OFFER(clSVMAlloc);
  OFFER(clSVMFree);
  OFFER(clEnqueueSVMFree);
  OFFER(clEnqueueSVMMemcpy);
  OFFER(clEnqueueSVMMemFill);
  OFFER(clEnqueueSVMMap);
  OFFER(clEnqueueSVMUnmap);
  OFFER(clSetKernelArgSVMPointer);
  OFFER(clSetKernelExecInfo);
  OFFER(clCloneKernel);
  OFFER(clCreateProgramWithIL);
  OFFER(clEnqueueSVMMigrateMem);
  OFFER(clGetDeviceAndHostTimer);
  OFFER(clGetHostTimer);
  OFFER(clGetKernelSubGroupInfo);
  OFFER(clSetProgramSpecializationConstant);
  OFFER(clCreateBufferWithProperties);
  OFFER(clSetContextDestructorCallback);
  OFFER(clGetExtensionFunctionAddress);
  OFFER(clGetExtensionFunctionAddressForPlatform);
#undef OFFER
  table.clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo;
  table.clRetainDeviceEXT = clRetainDevice;
  table.clReleaseDeviceEXT = clReleaseDevice;
}

void add_unsupported(cl_icd_dispatch& table) {
#define REFUSE(function, why) table.function = unsupported<#function, why>
  REFUSE(clCreateFromGLBuffer, kNoGraphics);
  REFUSE(clCreateFromGLTexture2D, kNoGraphics);
  REFUSE(clCreateFromGLTexture3D, kNoGraphics);
  REFUSE(clCreateFromGLRenderbuffer, kNoGraphics);
  REFUSE(clGetGLObjectInfo, kNoGraphics);
  REFUSE(clGetGLTextureInfo, kNoGraphics);
  REFUSE(clEnqueueAcquireGLObjects, kNoGraphics);
  REFUSE(clEnqueueReleaseGLObjects, kNoGraphics);
  REFUSE(clGetGLContextInfoKHR, kNoGraphics);
  REFUSE(clCreateEventFromGLsyncKHR, kNoGraphics);
  REFUSE(clCreateFromGLTexture, kNoGraphics);
  REFUSE(clCreateFromEGLImageKHR, kNoGraphics);
  REFUSE(clEnqueueAcquireEGLObjectsKHR, kNoGraphics);
  REFUSE(clEnqueueReleaseEGLObjectsKHR, kNoGraphics);
  REFUSE(clCreateEventFromEGLSyncKHR, kNoGraphics);
  REFUSE(clSetCommandQueueProperty, kNotOffered);
  REFUSE(clEnqueueNativeKernel, kNotOffered);
  REFUSE(clCreateSubDevicesEXT, kNotOffered);
  REFUSE(clSetDefaultDeviceCommandQueue, kNotOffered);
  REFUSE(clSetProgramReleaseCallback, kNotOffered);
#undef REFUSE
}

cl_int CL_API_CALL windows_only() { return CL_INVALID_OPERATION; }

/// Outside Windows these slots have no type, and no loader calls them.
void add_windows_only(cl_icd_dispatch& table) {
  for (void** slot :
       {&table.clGetDeviceIDsFromD3D10KHR, &table.clCreateFromD3D10BufferKHR,
        &table.clCreateFromD3D10Texture2DKHR, &table.clCreateFromD3D10Texture3DKHR,
        &table.clEnqueueAcquireD3D10ObjectsKHR, &table.clEnqueueReleaseD3D10ObjectsKHR,
        &table.clGetDeviceIDsFromD3D11KHR, &table.clCreateFromD3D11BufferKHR,
        &table.clCreateFromD3D11Texture2DKHR, &table.clCreateFromD3D11Texture3DKHR,
        &table.clCreateFromDX9MediaSurfaceKHR, &table.clEnqueueAcquireD3D11ObjectsKHR,
        &table.clEnqueueReleaseD3D11ObjectsKHR, &table.clGetDeviceIDsFromDX9MediaAdapterKHR,
        &table.clEnqueueAcquireDX9MediaSurfacesKHR, &table.clEnqueueReleaseDX9MediaSurfacesKHR}) {
    *slot = reinterpret_cast<void*>(windows_only);
  }
}

}  // namespace

const cl_icd_dispatch& dispatch_table() {
  static const cl_icd_dispatch filled = [] {
    cl_icd_dispatch table{};
    add_supported(table);
    add_unsupported(table);
    add_windows_only(table);
    return table;
  }();
  return filled;
}

}  // namespace lockstep::icd

using namespace lockstep::icd;

[[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* name) {
  const std::pair<std::string_view, void*> functions[] = {
      {"clIcdGetPlatformIDsKHR", reinterpret_cast<void*>(clIcdGetPlatformIDsKHR)},
      {"clGetPlatformInfo", reinterpret_cast<void*>(clGetPlatformInfo)},  // ocl-icd asks for it this way.
      {"clCreateProgramWithILKHR", reinterpret_cast<void*>(clCreateProgramWithIL)},
      {"clCreateCommandQueueWithPropertiesKHR", reinterpret_cast<void*>(clCreateCommandQueueWithProperties)},
      {"clGetKernelSubGroupInfoKHR", reinterpret_cast<void*>(clGetKernelSubGroupInfo)},
      {"clEnqueueReadGlobalVariableINTEL", reinterpret_cast<void*>(clEnqueueReadGlobalVariableINTEL)},
      {"clEnqueueWriteGlobalVariableINTEL", reinterpret_cast<void*>(clEnqueueWriteGlobalVariableINTEL)},
      {"clHostMemAllocINTEL", reinterpret_cast<void*>(clHostMemAllocINTEL)},
      {"clDeviceMemAllocINTEL", reinterpret_cast<void*>(clDeviceMemAllocINTEL)},
      {"clSharedMemAllocINTEL", reinterpret_cast<void*>(clSharedMemAllocINTEL)},
      {"clMemFreeINTEL", reinterpret_cast<void*>(clMemFreeINTEL)},
      {"clMemBlockingFreeINTEL", reinterpret_cast<void*>(clMemBlockingFreeINTEL)},
      {"clGetMemAllocInfoINTEL", reinterpret_cast<void*>(clGetMemAllocInfoINTEL)},
      {"clSetKernelArgMemPointerINTEL", reinterpret_cast<void*>(clSetKernelArgMemPointerINTEL)},
      {"clEnqueueMemFillINTEL", reinterpret_cast<void*>(clEnqueueMemFillINTEL)},
      {"clEnqueueMemsetINTEL", reinterpret_cast<void*>(clEnqueueMemsetINTEL)},
      {"clEnqueueMemcpyINTEL", reinterpret_cast<void*>(clEnqueueMemcpyINTEL)},
      {"clEnqueueMigrateMemINTEL", reinterpret_cast<void*>(clEnqueueMigrateMemINTEL)},
      {"clEnqueueMemAdviseINTEL", reinterpret_cast<void*>(clEnqueueMemAdviseINTEL)},
  };
  for (const auto& [known, address] : functions) {
    if (name && name == known) return address;
  }
  return nullptr;
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  return api_create<Platform>(platform, nullptr,
                              [&](const auto&) { return clGetExtensionFunctionAddress(name); });
}

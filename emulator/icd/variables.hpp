#pragma once

#include "emulator/icd/opencl.hpp"

// Intel's functions for reading and writing a program's variables, with which DPC++ implements device_global.
// The Khronos headers do not declare them.

namespace lockstep::icd {

cl_int clEnqueueReadGlobalVariableINTEL(cl_command_queue queue, cl_program program, const char* name,
                                        cl_bool blocking, size_t size, size_t offset, void* target,
                                        cl_uint wait_count, const cl_event* wait_list, cl_event* event);

cl_int clEnqueueWriteGlobalVariableINTEL(cl_command_queue queue, cl_program program, const char* name,
                                         cl_bool blocking, size_t size, size_t offset, const void* source,
                                         cl_uint wait_count, const cl_event* wait_list, cl_event* event);

}  // namespace lockstep::icd

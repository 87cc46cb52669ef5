// What a device says of itself, and what its compiler accepts.

#include <algorithm>
#include <cstring>
#include <vector>

#include "driver.hpp"

namespace driver {
namespace {

// From 1.
long number_of(cl_device_id device) {
    cl_platform_id platform;
    cl_device_id devices[3] = {};
    pocl.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, nullptr);
    pocl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 3, devices, nullptr);
    return std::find(devices, devices + 3, device) - devices + 1;
}

struct Card {
    const char* pose;
    const char* name;
    cl_uint major, minor, units;
};

// The NVIDIA card that it poses as, if any.
const Card* card() {
    static const Card cards[] = {{"turing", "NVIDIA GeForce RTX 2080 Ti", 7, 5, 68},
                                 {"ampere", "NVIDIA GeForce RTX 3080", 8, 6, 68},
                                 {"ada", "NVIDIA GeForce RTX 4090", 8, 9, 128},
                                 {"a100", "NVIDIA A100-SXM4-40GB", 8, 0, 108}};
    const Card* found = std::find_if(std::begin(cards), std::end(cards), [](const Card& each) { return poses(each.pose); });
    return found == std::end(cards) ? nullptr : found;
}

bool is_discrete() { return poses("discrete") || card(); }

bool is_broken(cl_device_id device) { return poses("broken") && number_of(device) == 1; }

// The name enters the key of cached kernels, so it tells the compilers apart.
std::string name_of(cl_device_id device) {
    if (card()) return card()->name;
    std::string name = is_broken(device) ? "NVIDIA test device " : "Test device ";
    name += static_cast<char>('A' + number_of(device) - 1);
    for (const char* word : {"discrete", "weak", "no-doubles"}) {
        if (poses(word)) name += std::string(", ") + word;
    }
    return name;
}

std::string extensions_of(cl_device_id device) {
    char listed[8192] = "";
    pocl.clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof listed, listed, nullptr);
    char* doubles = strstr(listed, "cl_khr_fp64");
    if (doubles && poses("no-doubles")) memset(doubles, ' ', strlen("cl_khr_fp64"));
    return listed + std::string(is_discrete() ? " cl_nv_create_buffer" : "");
}

// Through the context's own table, so that it is counted, and can be failed, like any other buffer.
cl_mem create_host_buffer(cl_context context, cl_mem_flags flags, cl_bitfield, size_t bytes, void* host, cl_int* status) {
    const auto* table = *reinterpret_cast<cl_icd_dispatch**>(context);
    return table->clCreateBuffer(context, flags | CL_MEM_ALLOC_HOST_PTR, bytes, host, status);
}

void* find_extension(cl_platform_id platform, const char* name) {
    if (!strcmp(name, "clCreateBufferNV")) return reinterpret_cast<void*>(create_host_buffer);
    return pocl.clGetExtensionFunctionAddressForPlatform(platform, name);
}

cl_int describe_device(cl_device_id device, cl_device_info what, size_t room, void* out, size_t* size) {
    const auto say = [&](auto value) { return answer(&value, sizeof value, room, out, size); };
    const bool weak = poses("weak"), gpu = weak || is_discrete();
    if (what == CL_DEVICE_NAME) return answer(name_of(device), room, out, size);
    if (what == CL_DRIVER_VERSION) return answer(poses("updated") ? "2.0-test" : "1.0-test", room, out, size);
    if (what == CL_DEVICE_HOST_UNIFIED_MEMORY) return say(cl_bool{!is_discrete()});
    if (what == CL_DEVICE_IMAGE_SUPPORT && poses("no-images")) return say(cl_bool{CL_FALSE});
    if (what == CL_DEVICE_EXTENSIONS) return answer(extensions_of(device), room, out, size);
    if (what == CL_DEVICE_DOUBLE_FP_CONFIG && poses("no-doubles")) return say(cl_device_fp_config{0});
    if (card()) {
        if (what == CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) return say(card()->major);
        if (what == CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV) return say(card()->minor);
        if (what == CL_DEVICE_MAX_COMPUTE_UNITS) return say(card()->units);
    }
    if (gpu) {
        const size_t group = weak ? 64 : 1024;
        const size_t items[] = {group, group, 64};
        if (what == CL_DEVICE_TYPE) return say(cl_device_type{CL_DEVICE_TYPE_GPU});
        if (what == CL_DEVICE_MAX_WORK_GROUP_SIZE) return say(group);
        if (what == CL_DEVICE_MAX_WORK_ITEM_SIZES) return answer(items, sizeof items, room, out, size);
        if (what == CL_DEVICE_LOCAL_MEM_SIZE) return say(cl_ulong{weak ? 16u << 10 : 48u << 10});
        if (what == CL_DEVICE_MAX_PARAMETER_SIZE) return say(size_t{weak ? 1024u : 4096u});
    }
    if (weak) {
        if (what == CL_DEVICE_VERSION) return answer("OpenCL 1.2 test", room, out, size);
        if (what == CL_DEVICE_MAX_MEM_ALLOC_SIZE) return say(cl_ulong{128u << 20});
        if (what == CL_DEVICE_GLOBAL_MEM_SIZE) return say(cl_ulong{512u << 20});
    }
    return pocl.clGetDeviceInfo(device, what, room, out, size);
}

cl_int describe_card_platform(cl_platform_id platform, cl_platform_info what, size_t room, void* out, size_t* size) {
    return what == CL_PLATFORM_NAME ? answer("NVIDIA CUDA", room, out, size) : pocl.clGetPlatformInfo(platform, what, room, out, size);
}

cl_context create_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                          void (*notify)(const char*, const void*, size_t, void*), void* data, cl_int* status) {
    if (!is_broken(devices[0])) return pocl.clCreateContext(properties, count, devices, notify, data, status);
    *status = 221;
    return nullptr;
}

cl_program create_program(cl_context context, cl_uint count, const char** texts, const size_t* lengths, cl_int* status) {
    std::string source;
    if (poses("no-doubles")) {
        source = "#undef cl_khr_fp64\n";
        for (const std::string name : {"double", "double2", "double4", "as_double", "convert_double"}) {
            source += "#undef " + name + "\n#define " + name + " this_device_has_no_doubles\n";
        }
        source += "#line 1\n";
    }
    for (cl_uint k = 0; k < count; k++) source.append(texts[k], lengths && lengths[k] ? lengths[k] : strlen(texts[k]));
    if (source.find("mma.sync") != std::string::npos) source = "#error This compiler has no tensor instructions.\n";
    const char* text = source.c_str();
    return pocl.clCreateProgramWithSource(context, 1, &text, nullptr, status);
}

cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* given,
             void (*notify)(cl_program, void*), void* data) {
    std::string options = given ? given : "";
    if (poses("weak") && options.find("-cl-std") == std::string::npos) options += " -cl-std=CL1.2";
    if (poses("no-doubles")) options += " -cl-single-precision-constant";
    return pocl.clBuildProgram(program, count, devices, options.c_str(), notify, data);
}

cl_int describe_groups(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what, size_t room, void* out,
                       size_t* size) {
    if (what == CL_KERNEL_WORK_GROUP_SIZE && device) return describe_device(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, room, out, size);
    return pocl.clGetKernelWorkGroupInfo(kernel, device, what, room, out, size);
}

cl_int list_rgba_only(cl_context, cl_mem_flags, cl_mem_object_type, cl_uint room, cl_image_format* out, cl_uint* count) {
    if (out && room > 0) out[0] = {CL_RGBA, CL_FLOAT};
    if (count) *count = 1;
    return CL_SUCCESS;
}

}  // namespace

void add_poses(cl_icd_dispatch& table) {
    table.clGetDeviceInfo = describe_device;
    table.clCreateContext = create_context;
    table.clCreateProgramWithSource = create_program;
    table.clBuildProgram = build;
    table.clGetExtensionFunctionAddressForPlatform = find_extension;
    table.clGetKernelWorkGroupInfo = describe_groups;
    if (card()) table.clGetPlatformInfo = describe_card_platform;
    if (poses("weak")) table.clGetSupportedImageFormats = list_rgba_only;
}

}  // namespace driver

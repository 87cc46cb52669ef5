// Runs VkFFT's planner. Its OpenCL calls end in this file, which hands them to vkfft.rs as
// buffers and launches; so nothing here links to OpenCL.

#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#define VKFFT_BACKEND 3

#include <CL/cl.h>
#include <locale.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ARGUMENTS = 16, MAX_ARGUMENT_BYTES = 128 };

// These three mirror vkfft.rs.
typedef struct {
    uint64_t inner, lens[3], batch, half_rows;
    bool doubles, inverse, scaled, mixed;
} Problem;

typedef struct {
    size_t len;
    unsigned char bytes[MAX_ARGUMENT_BYTES];
} Argument;

// A callback that returns an int gives 0 on success.
typedef struct {
    void *state;
    cl_mem input, output;
    int (*device_info)(void *state, cl_device_info name, size_t bytes, void *value);
    int (*create)(void *state, size_t bytes, cl_mem *made);
    int (*write)(void *state, cl_mem buffer, const void *data, size_t bytes);
    int (*read)(void *state, cl_mem buffer, void *data, size_t bytes);
    int (*launch)(void *state, const char *name, const char *source, const size_t *global, const size_t *local,
                  const Argument *arguments, size_t count);
    // The tables are ready, and the launches that follow are the transform's own.
    int (*record)(void *state, cl_mem scratch, size_t least_bytes);
} Host;

// The context, the device and each queue are all the Host, and a program is its source.
#define HOST(handle) ((const Host *)(handle))
#define CALL(handle, callback, ...) \
    (HOST(handle)->callback(HOST(handle)->state, __VA_ARGS__) ? CL_OUT_OF_RESOURCES : CL_SUCCESS)

typedef struct {
    char *name, *source;
    Argument arguments[MAX_ARGUMENTS];
    size_t count;
} Kernel;

static void *made(void *object, cl_int *status) {
    *status = object ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    return object;
}

static cl_mem create_buffer(cl_context host, size_t bytes, const void *data, cl_int *status) {
    cl_mem buffer = NULL;
    *status = CALL(host, create, bytes, &buffer);
    if (*status == CL_SUCCESS && data) *status = CALL(host, write, buffer, data, bytes);
    return buffer;
}

static cl_int release_kernel(Kernel *kernel) {
    free(kernel->name);
    free(kernel->source);
    free(kernel);
    return CL_SUCCESS;
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *status) {
    Kernel *kernel = calloc(1, sizeof *kernel);
    if (kernel && !((kernel->name = strdup(name)) && (kernel->source = strdup((char *)program)))) {
        release_kernel(kernel);
        kernel = NULL;
    }
    return made(kernel, status);
}

static cl_int set_argument(Kernel *kernel, size_t position, size_t len, const void *value) {
    if (position >= MAX_ARGUMENTS || len > MAX_ARGUMENT_BYTES) return CL_INVALID_ARG_SIZE;
    kernel->arguments[position].len = len;
    memcpy(kernel->arguments[position].bytes, value, len);
    if (position >= kernel->count) kernel->count = position + 1;
    return CL_SUCCESS;
}

static cl_int launch(cl_command_queue host, const Kernel *kernel, const size_t *global, const size_t *local) {
    return CALL(host, launch, kernel->name, kernel->source, global, local, kernel->arguments, kernel->count);
}

#define clGetDeviceInfo(device, name, bytes, value, written) CALL(device, device_info, name, bytes, value)
#define clCreateCommandQueue(context, device, properties, status) made(context, status)
#define clCreateBuffer(context, flags, bytes, data, status) create_buffer(context, bytes, data, status)
#define clEnqueueWriteBuffer(queue, buffer, blocks, offset, bytes, data, ...) CALL(queue, write, buffer, data, bytes)
#define clEnqueueReadBuffer(queue, buffer, blocks, offset, bytes, data, ...) CALL(queue, read, buffer, data, bytes)
#define clCreateProgramWithSource(context, count, texts, lens, status) made(strdup(*(texts)), status)
#define clReleaseProgram(program) (free(program), CL_SUCCESS)
#define clCreateKernel create_kernel
#define clReleaseKernel(kernel) release_kernel((Kernel *)(kernel))
#define clSetKernelArg(kernel, ...) set_argument((Kernel *)(kernel), __VA_ARGS__)
#define clEnqueueNDRangeKernel(queue, kernel, rank, offset, global, local, ...) \
    launch(queue, (Kernel *)(kernel), global, local)
// A kernel is compiled when it is launched, transfers block, and buffers go with the Host.
#define clBuildProgram(...) CL_SUCCESS
#define clFinish(queue) CL_SUCCESS
#define clReleaseCommandQueue(queue) CL_SUCCESS
#define clReleaseMemObject(buffer) CL_SUCCESS
// Needed only for VkFFT's own saving of binaries and its report of a failed build.
#define clCreateProgramWithBinary(...) NULL
#define clGetProgramInfo(...) CL_INVALID_OPERATION
#define clGetProgramBuildInfo(...) CL_INVALID_OPERATION
// Version 1.2 would change the locale of the whole process, and not change it back.
#define setlocale(category, name) NULL

#include <vkFFT.h>

static void describe(const Problem *problem, VkFFTConfiguration *config) {
    if (problem->inner > 1) {
        config->omitDimension[0] = 1;
        config->size[config->FFTdim++] = problem->inner;
    }
    for (int k = 0; k < 3 && problem->lens[k] > 1; k++) config->size[config->FFTdim++] = problem->lens[k];
    config->numberBatches = problem->batch;
    config->doublePrecision = problem->doubles;
    // A device's fast single-precision sine loses several digits.
    config->useLUT = 1;
    config->makeForwardPlanOnly = !problem->inverse;
    config->makeInversePlanOnly = problem->inverse;
    config->normalize = problem->scaled;
    config->performR2C = problem->half_rows > 0;
    config->inverseReturnToInputBuffer = config->performR2C;
    // Two columns transformed as one complex column would share their errors and their NaNs.
    config->disableMergeSequencesR2C = !problem->mixed;
    config->isInputFormatted = 1;
    uint64_t stride = 1;
    for (uint64_t k = 0; k < 3; k++) config->inputBufferStride[k] = stride *= k < config->FFTdim ? config->size[k] : 1;
    for (int k = 0; k < 3; k++) config->bufferStride[k] = config->inputBufferStride[k] / config->size[0] * problem->half_rows;
}

static VkFFTResult plan(const Problem *problem, Host *host, VkFFTApplication *app) {
    cl_device_id device = (cl_device_id)host;
    cl_context context = (cl_context)host;
    cl_command_queue queue = (cl_command_queue)host;
    VkFFTConfiguration config = {.device = &device, .context = &context};
    describe(problem, &config);

    const uint64_t real_bytes = problem->doubles ? 8 : 4, rows = config.size[0];
    const uint64_t columns = config.inputBufferStride[2] / rows * problem->batch;
    uint64_t spectrum_bytes = 2 * real_bytes * (config.performR2C ? problem->half_rows : rows) * columns;
    uint64_t signal_bytes = config.performR2C ? real_bytes * rows * columns : spectrum_bytes;
    config.bufferSize = &spectrum_bytes;
    config.inputBufferSize = &signal_bytes;
    // To VkFFT the real side is the input, whichever way the transform goes.
    const int swapped = config.performR2C && problem->inverse;
    config.buffer = swapped ? &host->input : &host->output;
    config.inputBuffer = swapped ? &host->output : &host->input;

    // A failed initialisation cleans up after itself.
    VkFFTResult result = initializeVkFFT(app, config);
    if (result != VKFFT_SUCCESS) return result;
    // VkFFT sizes its scratch buffer as if the spectrum had no rows to spare.
    cl_mem scratch = app->configuration.allocateTempBuffer ? app->configuration.tempBuffer[0] : NULL;
    host->record(host->state, scratch, spectrum_bytes);
    VkFFTLaunchParams launch = {.commandQueue = &queue};
    result = VkFFTAppend(app, problem->inverse ? 1 : -1, &launch);
    deleteVkFFT(app);
    return result;
}

// Returns a VkFFTResult.
int scigpu_plan_transform(const Problem *problem, Host *host) {
    // The kernels' constants are printed, and need a decimal point.
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    VkFFTApplication *app = calloc(1, sizeof *app);
    VkFFTResult result = VKFFT_ERROR_MALLOC_FAILED;
    if (plain && app) {
        locale_t previous = uselocale(plain);
        result = plan(problem, host, app);
        uselocale(previous);
    }
    if (plain) freelocale(plain);
    free(app);
    return result;
}

/* It passes a scalar of each type by value, which is where two headers could disagree. */

#include <clblast_c.h>
#include <stdio.h>
#include <stdlib.h>

static cl_context context;
static cl_command_queue queue;

static cl_mem buffer(void* values, size_t size) {
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, values, NULL);
}

static void read_back(CLBlastStatusCode status, cl_mem source, void* values, size_t size) {
    if (status != CLBlastSuccess) exit(1);
    clEnqueueReadBuffer(queue, source, CL_TRUE, 0, size, values, 0, NULL, NULL);
}

int main(void) {
    cl_platform_id platform;
    cl_device_id device;
    float s[] = {1, 2, 3, 4, 0, 0, 0, 0};
    cl_float2 c = {{1, 2}}, c_alpha = {{3, 4}};
    cl_double2 z = {{1, 2}}, z_alpha = {{5, 6}};
    cl_half h = 0x4000;
    cl_mem a, x;

    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);

    a = buffer(s, sizeof s);
    x = buffer(s, sizeof s);
    read_back(CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeYes, 2, 2, 2,
                           2, a, 0, 2, a, 0, 2, 0, x, 4, 2, &queue, NULL),
              x, s, sizeof s);
    x = buffer(&c, sizeof c);
    read_back(CLBlastCscal(1, c_alpha, x, 0, 1, &queue, NULL), x, &c, sizeof c);
    x = buffer(&z, sizeof z);
    read_back(CLBlastZscal(1, z_alpha, x, 0, 1, &queue, NULL), x, &z, sizeof z);
    x = buffer(&h, sizeof h);
    read_back(CLBlastHscal(1, 0x4200, x, 0, 1, &queue, NULL), x, &h, sizeof h);
    printf("%g %g %g %g, %g %g, %g %g, %x\n", s[4], s[5], s[6], s[7], c.s[0], c.s[1], z.s[0],
           z.s[1], h);
    return 0;
}

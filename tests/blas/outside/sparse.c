#include <stdio.h>
#include <yoke/sparse.h>

int main(void) {
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);

    const int starts[] = {0, 2}, columns[] = {0, 1};
    const float values[] = {3, 4}, one = 1;
    float numbers[] = {1, 10, 100};
    const yoke_sparse_arrays arrays = {
        YOKE_SPARSE_CSR, YOKE_SPARSE_SINGLE, 1, 2, 2, starts, columns, values, 4, 4, 0};
    cl_mem memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, NULL);
    const yoke_sparse_vectors x = {memory, 0, 1, 0}, y = {memory, 2, 1, 0};
    yoke_sparse_matrix* a = NULL;
    if (yoke_sparse_create(queue, &arrays, NULL, 0, 0, &a) ||
        yoke_sparse_multiply(a, YOKE_SPARSE_PLAIN, 1, &one, x, &one, y, queue, 0, NULL, NULL))
        puts(yoke_sparse_error());
    clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, sizeof numbers, numbers, 0, NULL, NULL);
    printf("%g\n", numbers[2]);
    yoke_sparse_release(a);
    return 0;
}

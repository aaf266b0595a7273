// Preloaded before the OpenCL loader, it acts as a driver that calls the BLAS or fails.

#define _GNU_SOURCE
#include <CL/cl.h>
#include <cblas.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void* use_blas(void* who) {
    const double x[] = {1, 2, 3};
    printf("%s %g\n", (const char*)who, cblas_ddot(3, x, 1, x, 1));
    return NULL;
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
    static int calls = 0;
    const char* habit = getenv("HABIT");
    if (!strcmp(habit, "call") && calls++ == 0) {
        use_blas("caller");
        pthread_t worker;
        pthread_create(&worker, NULL, use_blas, "worker");
        pthread_join(worker, NULL);
    }
    cl_int (*real)(cl_uint, const cl_event*) =
        dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), "clWaitForEvents");
    const cl_int status = real(count, events);
    return !strcmp(habit, "fail") && calls++ == 0 ? CL_OUT_OF_RESOURCES : status;
}

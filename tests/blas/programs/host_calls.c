// A program that uses the BLAS in the way that its argument names, and prints what came of it.

#include <cblas.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*,
            const double*, const int*, const double*, const int*, const double*, double*,
            const int*, size_t, size_t);

#ifdef HANDLERS
void xerbla_(const char* routine, const int* position, size_t length) {
    printf("xerbla '%.*s' %d\n", (int)length, routine, *position);
}

void cblas_xerbla(int position, const char* routine, const char* format, ...) {
    (void)format;
    printf("cblas_xerbla '%s' %d\n", routine, position);
}
#endif

static void multiply(int m, int n, int k, double value) {
    const int size = (m > n ? m : n) * k;
    double* a = malloc(size * sizeof *a);
    double* c = malloc(m * n * sizeof *c);
    for (int i = 0; i < size; ++i) a[i] = value;
    for (int i = 0; i < m * n; ++i) c[i] = 1;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a, k, a, n, 1, c, n);
    for (int i = 0; i < m * n; ++i) {
        if (c[i] != 1 + k * value * value) exit(3);
    }
    free(a);
    free(c);
}

static void small_product(void) {
    multiply(9, 8, 7, 2);
}

static void* many_products(void* value) {
    for (int i = 0; i < 100; ++i) multiply(20 + i, 30, 10, (double)(size_t)value);
    return NULL;
}

static void threads(void) {
    pthread_t all[6];
    for (size_t i = 0; i < 6; ++i) pthread_create(&all[i], NULL, many_products, (void*)(i + 1));
    for (size_t i = 0; i < 6; ++i) pthread_join(all[i], NULL);
}

static void forks(void) {
    small_product();
    if (fork() == 0) {
        alarm(20);
        small_product();
        exit(0);
    }
    int status = 0;
    wait(&status);
    if (status != 0) exit(4);
    small_product();
}

static void cheap_calls(void) {
    enum { n = 1500 };
    double* a = calloc(n * n + 2 * n, sizeof *a);
    cblas_dgemv(CblasColMajor, CblasNoTrans, n, n, 1, a, n, a + n * n, 1, 0, a + n * n + n, 1);
    cblas_dscal(n * n, 2, a, 1);
    free(a);
    multiply(200, 200, 200, 2);
    multiply(2000, 2000, 40, 2);
}

static void zero_increment(void) {
    double x[] = {1, 2, 3}, y = 10;
    cblas_daxpy(3, 2, x, 1, &y, 0);
    printf("%g\n", y);
}

static void invalid_calls(void) {
    double a[9] = {0}, c[9] = {5}, one = 1, zero = 0;
    const int two = 2, three = 3;
    dgemm_("n", "t", &three, &three, &three, &one, a, &three, a, &two, &zero, c, &three, 1, 1);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 2, 2, 3, 1, a, 2, a, 2, 0, c, 2);
    cblas_dger(CblasRowMajor, 2, 2, 1, a, 1, a, 0, c, 2);
    printf("%g\n", c[0]);
}

int main(int count, char** words) {
    const char* what = count > 1 ? words[1] : "";
    if (!strcmp(what, "small")) small_product();
    if (!strcmp(what, "large")) multiply(512, 512, 512, 2);
    if (!strcmp(what, "cheap")) cheap_calls();
    if (!strcmp(what, "threads")) threads();
    if (!strcmp(what, "fork")) forks();
    if (!strcmp(what, "zero")) zero_increment();
    if (!strcmp(what, "invalid")) invalid_calls();
    if (!strcmp(what, "exit")) {
        atexit(small_product);  // It runs after the handlers of OpenCL's drivers.
        small_product();
    }
    return 0;
}

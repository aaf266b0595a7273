#include <cblas.h>
#include <stdio.h>

int main(void) {
    const double x[] = {1, 2, 3};
    printf("%g\n", cblas_ddot(3, x, 1, x, -1));
    return 0;
}

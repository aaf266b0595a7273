// y = a x + y on a million floats.

#include "opencl_setup.hpp"

const char* const source =
#include "saxpy.cl.inc"
    ;

int main() {
    const int n = 1'000'003;
    const size_t group = 256;
    const float a = 2.5F;
    // Small whole numbers keep the arithmetic exact on every device.
    std::vector<float> x(n);
    std::vector<float> y(n);
    for (int i = 0; i < n; ++i) {
        x[i] = 1 + i % 1009;
        y[i] = i;
    }

    Setup setup(source, "saxpy");
    cl_mem x_buffer = setup.upload(x);
    cl_mem y_buffer = setup.upload(y);
    setup.launch({(n + group - 1) / group * group}, {group}, n, a, x_buffer, y_buffer);
    const std::vector<float> result = setup.download<float>(y_buffer, n);

    size_t wrong = 0;
    for (int i = 0; i < n; ++i) wrong += result[i] != a * x[i] + y[i];
    return report(wrong, n);
}

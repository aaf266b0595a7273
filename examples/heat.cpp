// Heat spreading over a plate: a five-point stencil that steps between two buffers.

#include <cmath>
#include <numbers>
#include <utility>

#include "opencl_setup.hpp"

const char* const source =
#include "heat.cl.inc"
    ;

int main() {
    const int side = 1024;
    const int steps = 100;
    const float rate = 0.2F;

    // A product of sine waves keeps its shape and fades by a known factor at each step.
    const double kx = 23 * std::numbers::pi / (side - 1);
    const double ky = 41 * std::numbers::pi / (side - 1);
    const double fading = std::pow(1 - 2 * rate * (2 - std::cos(kx) - std::cos(ky)), steps);
    std::vector<float> start(side * side);
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) start[y * side + x] = std::sin(kx * x) * std::sin(ky * y);
    }

    Setup setup(source, "heat");
    cl_mem now = setup.upload(start);
    cl_mem next = setup.allocate(start.size() * sizeof(float));
    for (int step = 0; step < steps; ++step) {
        setup.launch({side, side}, {16, 16}, now, next, side, rate);
        std::swap(now, next);
    }
    const std::vector<float> end = setup.download<float>(now, start.size());

    size_t wrong = 0;
    for (size_t i = 0; i < end.size(); ++i) {
        wrong += !(std::fabs(end[i] - fading * start[i]) < 1e-5);
    }
    return report(wrong, end.size());
}

// A zoom into the Mandelbrot set: much arithmetic, unevenly spread, and little data.

#include <cstdint>

#include "opencl_setup.hpp"

namespace {

const char* const source =
#include "mandelbrot.cl.inc"
    ;

constexpr int width = 768;
constexpr int height = 512;
constexpr int frames = 8;
constexpr int limit = 500;
constexpr int64_t one = 1 << 28;

/// The first pixel's position and the distance between pixels, in the kernel's fixed point.
struct View {
    int left;
    int top;
    int step;
};

View view_of(int frame) {
    const int step = one / 256 >> frame;
    return {static_cast<int>(-0.7436 * one) - width / 2 * step,
            static_cast<int>(0.1318 * one) - height / 2 * step, step};
}

int escape_count(const View& view, int pixel) {
    const int64_t cx = view.left + pixel % width * view.step;
    const int64_t cy = view.top + pixel / width * view.step;
    int64_t x = 0;
    int64_t y = 0;
    for (int count = 0; count < limit; ++count) {
        const int64_t xx = x * x;
        const int64_t yy = y * y;
        if (xx + yy > 4 * one * one) return count;
        y = (2 * x * y >> 28) + cy;
        x = ((xx - yy) >> 28) + cx;
    }
    return limit;
}

}  // namespace

int main() {
    Setup setup(source, "mandelbrot");
    cl_mem buffer = setup.allocate(width * height * sizeof(int));
    size_t wrong = 0;
    size_t checked = 0;
    for (int frame = 0; frame < frames; ++frame) {
        const View view = view_of(frame);
        setup.launch({width, height}, {16, 16}, buffer, width, view.left, view.top, view.step,
                     limit);
        const std::vector<int> counts = setup.download<int>(buffer, width * height);
        // The host checks a lattice of pixels, with a few in every work-group.
        for (int pixel = frame; pixel < width * height; pixel += 61, ++checked) {
            wrong += counts[pixel] != escape_count(view, pixel);
        }
    }
    std::printf("Drew %d frames of %d by %d pixels.\n", frames, width, height);
    return report(wrong, checked);
}

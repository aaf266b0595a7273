#include "bench/sparse/yoke_contender.hpp"

#include <algorithm>
#include <thread>

#include "bench/harness/peak_memory.hpp"
#include "bench/sparse/stopwatch.hpp"

namespace yoke::bench::spmv {
namespace {

std::string name_of(sparse::Format format) {
    return std::string(sparse::format_names[static_cast<size_t>(format)]);
}

OwnedBuffer upload(const Device& device, const void* data, size_t size_bytes) {
    return device.make_buffer(CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, size_bytes,
                              const_cast<void*>(data));
}

}  // namespace

sparse::UntypedMatrix convert(const Device& device, const Product& product, sparse::Format format) {
    const sparse::Arrays arrays{
        .precision = product.is_double ? sparse::Precision::f64 : sparse::Precision::f32,
        .rows = product.rows,
        .columns = product.columns,
        .entries = product.entries,
        .row = product.row_starts,
        .column = product.column_indices,
        .values = product.values,
    };
    sparse::UntypedMatrix matrix(device.queue(), arrays, {.format = format});
    require_success(clFinish(device.queue()), "clFinish");
    return matrix;
}

Conversion measure_conversion(const Device& device, const Product& product) {
    // One-off costs, such as loading tables and kernels, would swamp a small matrix's figures.
    if (product.entries < 20'000'000) convert(device, product, sparse::Format::automatic);
    wait_for_idle_threads();

    PeakMemory memory;
    memory.resume();
    memory.sample();
    const size_t before_bytes = memory.peak_bytes();
    std::optional<sparse::UntypedMatrix> matrix;
    double seconds = 0;
    {
        // For kernels whose high-water mark cannot be reset.
        const std::jthread sampler([&](const std::stop_token& stop) {
            while (!stop.stop_requested()) {
                std::this_thread::sleep_for(std::chrono::milliseconds(2));
                memory.sample();
            }
        });
        seconds = seconds_of([&] { matrix = convert(device, product, sparse::Format::automatic); });
    }
    memory.sample();
    return {std::move(*matrix), seconds, memory.peak_bytes() - before_bytes};
}

YokeContender::YokeContender(const Device& device, const Product& product, sparse::Format format,
                             sparse::UntypedMatrix matrix)
    : queue_(device.queue()),
      product_(product),
      format_(format),
      matrix_(std::move(matrix)),
      x_(upload(device, product.x, product.x_bytes())),
      y_(upload(device, product.stale_y, product.y_bytes())) {}

std::string YokeContender::name() const {
    return name_of(format_);
}

void YokeContender::run(size_t count) {
    const blas::VectorView x{x_.get(), product_.columns};
    const blas::VectorView y{y_.get(), product_.rows};
    for (size_t i = 0; i < count; ++i) matrix_.multiply(queue_, 1.0, x, 0.0, y);
    require_success(clFinish(queue_), "clFinish");
}

void YokeContender::read_y(void* y) {
    require_success(clEnqueueReadBuffer(queue_, y_.get(), CL_TRUE, 0, product_.y_bytes(), y, 0,
                                        nullptr, nullptr),
                    "clEnqueueReadBuffer");
}

std::string YokeContender::cocktail() const {
    std::vector<sparse::Format> seen;
    std::string text;
    for (const sparse::PartReport& part : matrix_.report().parts) {
        if (std::ranges::count(seen, part.format) > 0) continue;
        text += (seen.empty() ? "" : "+") + name_of(part.format);
        seen.push_back(part.format);
    }
    return text;
}

size_t YokeContender::stored_bytes() const {
    size_t bytes = 0;
    for (const sparse::PartReport& part : matrix_.report().parts) bytes += part.bytes;
    return bytes;
}

}  // namespace yoke::bench::spmv

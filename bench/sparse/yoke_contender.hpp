#pragma once

#include <yoke/sparse/untyped.hpp>

#include "bench/harness/device.hpp"
#include "bench/sparse/contender.hpp"

namespace yoke::bench::spmv {

/// Analyses and converts the product's matrix, and waits for the queue.
sparse::UntypedMatrix convert(const Device& device, const Product& product, sparse::Format format);

struct Conversion {
    sparse::UntypedMatrix matrix;
    double seconds = 0;
    size_t extra_bytes = 0;  ///< How far the resident size rose above where it started.
};

/// Converts to the automatic choice.
Conversion measure_conversion(const Device& device, const Product& product);

class YokeContender : public Contender {
public:
    YokeContender(const Device& device, const Product& product, sparse::Format format,
                  sparse::UntypedMatrix matrix);

    std::string name() const override;
    void run(size_t count) override;
    void read_y(void* y) override;

    /// The parts' formats, such as "bell+coo".
    std::string cocktail() const;
    size_t stored_bytes() const;

private:
    cl_command_queue queue_;
    Product product_;
    sparse::Format format_;
    sparse::UntypedMatrix matrix_;
    OwnedBuffer x_;
    OwnedBuffer y_;
};

}  // namespace yoke::bench::spmv

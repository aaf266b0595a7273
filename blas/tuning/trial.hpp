#pragma once

#include "blas/operations/product.hpp"

namespace yoke::blas {

/// A product of small whole numbers, which every precision computes exactly, and which therefore
/// shows whether some parameters are right.
class Trial {
public:
    Trial(cl_command_queue queue, Precision precision, const GemmShape& shape);

    /// Checks every element. Throws Error if the parameters cannot run.
    bool is_right(const Member& member, const GemmParameters& parameters);

    /// The time of one product, among several that are queued together.
    double seconds_of(const Member& member, const GemmParameters& parameters);

private:
    double run(const Member& member, const GemmParameters& parameters, Index repeats);

    untyped::On on_;
    GemmShape shape_;
    Owned<cl_mem> a_;
    Owned<cl_mem> b_;
    Owned<cl_mem> c_;
    Product product_;
    /// The right result times `weights_`, for each of the batch.
    std::vector<Scalar> expected_;
    std::vector<double> weights_;
};

/// It has whole tiles and ragged ones, and more stages of depth than are ever on their way at once.
inline constexpr GemmShape ragged_shape{291, 267, 523, 2};

/// Whether the parameters give the right result on the member. The first call for them finds out,
/// on a queue of its own.
bool passes_trial(Device& device, const Member& member, Precision precision,
                  GemmParameters parameters);

}  // namespace yoke::blas

#include "blas/tuning/trial.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <random>

namespace yoke::blas {
namespace {

/// Numbers as a buffer holds them.
class Numbers {
public:
    Numbers(Precision precision, Index count)
        : precision_(precision), bytes_(count * element_bytes(precision)) {}

    /// Each part becomes -1, 0 or 1. So few are not 0 that a sum of `depth` products stays within
    /// the whole numbers of half precision.
    void randomise(std::mt19937_64& random, Index depth) {
        const Index size = stored_real_bytes(precision_);
        const std::uint64_t odds = std::max<Index>(3, std::llround(std::sqrt(depth) / 64));
        const std::uint64_t one = size == 2 ? 0x3C00 : size == 4 ? 0x3F80'0000 : 0x3FFULL << 52;
        for (std::size_t place = 0; place < bytes_.size(); place += size) {
            const std::uint64_t pick = (random() >> 32) * odds >> 32;
            const std::uint64_t bits = pick < 2 ? one | pick << (8 * size - 1) : 0;
            std::memcpy(&bytes_[place], &bits, size);
        }
    }

    Scalar operator[](Index index) const {
        return is_complex(precision_) ? Scalar(real_at(2 * index), real_at(2 * index + 1))
                                      : real_at(index);
    }

    std::byte* data() { return bytes_.data(); }
    std::size_t size_bytes() const { return bytes_.size(); }

private:
    template <class Number>
    Number read(Index index) const {
        Number number;
        std::memcpy(&number, &bytes_[index * sizeof number], sizeof number);
        return number;
    }

    double real_at(Index index) const {
        if (is_double(precision_)) return read<double>(index);
        if (precision_ != Precision::f16) return read<float>(index);
        // A half's bits, in a float's places, are 2^112 too small.
        const std::uint32_t bits = read<std::uint16_t>(index);
        return std::bit_cast<float>((bits & 0x8000) << 16 | (bits & 0x7FFF) << 13) * 0x1p112;
    }

    Precision precision_;
    std::vector<std::byte> bytes_;
};

/// Each matrix of a batch, with contiguous columns, times its own vector or else the only one.
template <class Weight>
std::vector<Scalar> times(const Numbers& matrices, Index rows, Index columns, Index batch,
                          const std::vector<Weight>& vectors) {
    std::vector<Scalar> results(rows * batch);
    for (Index column = 0; column < columns * batch; ++column) {
        const Scalar weight = vectors[column % vectors.size()];
        Scalar* result = &results[column / columns * rows];
        for (Index row = 0; row < rows; ++row)
            result[row] += matrices[column * rows + row] * weight;
    }
    return results;
}

}  // namespace

Trial::Trial(cl_command_queue queue, Precision precision, const GemmShape& shape)
    : on_{queue, precision}, shape_(shape), weights_(shape.columns) {
    const auto [rows, columns, depth, batch] = shape;
    std::mt19937_64 random(1);
    Numbers a(precision, rows * depth * batch);
    Numbers b(precision, depth * columns * batch);
    a.randomise(random, depth);
    b.randomise(random, depth);
    for (double& weight : weights_) weight = 1 + random() % 1024;
    expected_ = times(a, rows, depth, batch, times(b, depth, columns, batch, weights_));

    cl_context context = Device::of(queue)->context();
    a_ = make_buffer(context, a.size_bytes(), a.data());
    b_ = make_buffer(context, b.size_bytes(), b.data());
    c_ = make_buffer(context, rows * columns * batch * element_bytes(precision));
    const auto batch_of = [](cl_mem buffer, Index height, Index width) {
        MatrixOperand matrix = MatrixOperand::dense(buffer, height, width, 0, height);
        matrix.places.batch_step = height * width;
        return matrix;
    };
    product_ = {1, batch_of(a_.get(), rows, depth),   batch_of(b_.get(), depth, columns),
                0, batch_of(c_.get(), rows, columns), batch};
}

double Trial::run(const Member& member, const GemmParameters& parameters, Index repeats) {
    const auto start = std::chrono::steady_clock::now();
    Chain chain(on_);
    for (Index repeat = 0; repeat < repeats; ++repeat)
        multiply_with(chain, product_, member, parameters);
    chain.finish();
    check(clFinish(on_.submission.queue), "the product failed");
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
           repeats;
}

bool Trial::is_right(const Member& member, const GemmParameters& parameters) {
    Numbers c(on_.precision, shape_.rows * shape_.columns * shape_.batch);
    const cl_uchar not_a_number = 0xFF;
    check(clEnqueueFillBuffer(on_.submission.queue, c_.get(), &not_a_number, 1, 0, c.size_bytes(),
                              0, nullptr, nullptr),
          "the result cannot be cleared");
    run(member, parameters, 1);
    check(clEnqueueReadBuffer(on_.submission.queue, c_.get(), CL_TRUE, 0, c.size_bytes(), c.data(),
                              0, nullptr, nullptr),
          "the result cannot be read");
    return times(c, shape_.rows, shape_.columns, shape_.batch, weights_) == expected_;
}

double Trial::seconds_of(const Member& member, const GemmParameters& parameters) {
    constexpr double wanted_seconds = 4e-3;
    const double first = run(member, parameters, 1);
    const Index repeats = std::clamp<Index>(std::llround(wanted_seconds / first), 1, 200);
    std::array<double, 3> times{};
    for (double& time : times) time = run(member, parameters, repeats);
    std::ranges::sort(times);
    return times[1];
}

bool passes_trial(Device& device, const Member& member, Precision precision,
                  GemmParameters parameters) {
    parameters.slices = std::min<Index>(parameters.slices, 2);
    std::string key = member.identity;
    key.append(precision_names[static_cast<std::size_t>(precision)]).append(parameters.describe());
    return device.verdict_on(key, [&] {
        try {
            const Owned<cl_command_queue> queue = make_queue(device.context(), device.id());
            if (Trial(queue.get(), precision, ragged_shape).is_right(member, parameters))
                return true;
        } catch (const Error&) {
            return false;  // A driver may well lack an instruction, which needs no warning.
        }
        std::fprintf(stderr, "yoke-blas: %s gives wrong results on %s, and is not used\n",
                     parameters.describe().c_str(), member.name.c_str());
        return false;
    });
}

}  // namespace yoke::blas

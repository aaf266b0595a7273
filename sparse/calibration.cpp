#include "sparse/calibration.hpp"

#include <algorithm>
#include <bit>
#include <chrono>

#include "sparse/product.hpp"

namespace yoke::sparse {
namespace {

std::vector<std::byte> filled_with(double value, Index count, Precision precision) {
    const std::string one = blas::Argument::scalar(value, precision).bytes;
    const Index bytes = blas::element_bytes(precision);
    std::vector<std::byte> all(count * bytes);
    for (Index i = 0; i < count; ++i)
        copy_value(&all[i * bytes], reinterpret_cast<const std::byte*>(one.data()), bytes);
    return all;
}

/// Ones near the diagonal: in bands of three, or each in a place of its own.
Rows matrix_for(const CalibrationPoint& point, Precision precision) {
    const Index length = point.row_length;
    const Index count = rounded_up(point.entries / length, 3);
    constexpr Index spacing = 12;
    const auto lengths = fresh_array<Index>(count + 1);
    std::fill_n(&lengths[0], count, length);
    const NewRows made({.count = count,
                        .columns = count + length * spacing,
                        .entry_bytes = blas::element_bytes(precision)},
                       lengths);
    const bool is_flat = !is_blocked(point.format) && family_of(point.format) != Family::diagonal;
    in_parallel(made.rows, 1, [&](Index begin, Index end) {
        for (Index row = begin; row < end; ++row) {
            const Index first = is_blocked(point.format) ? row / 3 * 3 : row;
            for (Index i = 0; i < length; ++i) {
                const std::uint64_t scatter =
                    static_cast<std::uint64_t>(row * length + i) * 0x9E3779B97F4A7C15 >> 40;
                made.column[row * length + i] = first + (is_flat ? i * spacing + scatter % spacing
                                                                 : i / 3 * 3 * spacing + i % 3);
            }
        }
    });
    std::ranges::copy(filled_with(1, count * length, precision), made.values);
    return made.rows;
}

}  // namespace

std::vector<CalibrationPoint> calibration_points(const Member& member) {
    using enum Format;
    const Index middle = member.is_cpu ? 1 << 20 : 1 << 22;
    std::vector<CalibrationPoint> points;
    for (const Index length : {24, 6, 96, 384}) {
        for (const Index entries : {middle * 8, middle, middle / 8}) {
            for (const Format format : {dia, bdia, ell, sell, csr, coo, bcsr, bell, sbell})
                points.push_back({format, entries, length});
        }
    }
    return points;
}

Measurement measure(cl_command_queue queue, const Member& member, Precision precision,
                    const CalibrationPoint& point) {
    const Rows rows = matrix_for(point, precision);
    const std::shared_ptr<blas::Device> device = blas::Device::of(queue);
    const Allotment all{static_cast<std::size_t>(std::countr_zero(member.mask)), 0, rows.count};
    const Cocktail a(*device, precision, rows, {point.format, 3, 3}, {&all, 1}, {});
    const std::vector<std::byte> ones = filled_with(1, rows.columns, precision);
    std::vector<std::byte> sums(rows.count * rows.entry_bytes);
    const auto x = blas::make_buffer(device->context(), ones.size(), ones.data());
    const auto y = blas::make_buffer(device->context(), sums.size());

    const PreparedProduct product(
        *device,
        {1, a, false, blas::MatrixOperand::column_of({x.get(), rows.columns}), 0,
         blas::MatrixOperand::column_of({y.get(), rows.count})},
        device->members(precision));
    const auto seconds_of = [&](Index repeats) {
        const auto start = std::chrono::steady_clock::now();
        blas::Chain chain({queue, precision});
        for (Index repeat = 0; repeat < repeats; ++repeat) product.enqueue(chain, x.get(), y.get());
        chain.finish();
        blas::check(clFinish(queue), "the product failed");
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
               repeats;
    };
    seconds_of(1);
    blas::check(clEnqueueReadBuffer(queue, y.get(), CL_TRUE, 0, sums.size(), sums.data(), 0,
                                    nullptr, nullptr),
                "the result cannot be read");
    if (sums != filled_with(point.row_length, rows.count, precision))
        blas::fail(CL_INVALID_OPERATION, "the result is wrong");

    const Index repeats = std::clamp<Index>(std::llround(3e-3 / seconds_of(1)), 1, 100);
    std::array<double, 5> times{};
    for (double& time : times) time = seconds_of(repeats) / member.slowdown;
    std::ranges::sort(times);
    return {member.identity, precision,        point.format,
            point.entries,   point.row_length, a.shards.front().parts.front().workload,
            times[2]};
}

}  // namespace yoke::sparse

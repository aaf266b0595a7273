#include "blas/tuning/gemm_candidates.hpp"

#include <algorithm>
#include <cmath>

namespace yoke::blas {
namespace {

using enum GemmParameters::Method;

/// A way to multiply on a GPU.
struct Candidate {
    GemmParameters parameters;
    /// Products a cycle of a compute unit that has all the groups that it can hold.
    double rate;
    /// The part of that which a lone group reaches.
    double lone_share;
};

// Single's and double's rates are fitted to an H100's times over twenty shapes, and so are the
// constants of cycles_of(). The others are estimates. On other GPUs only their order matters.
constexpr Candidate single_candidates[] = {
    {{packed, false, 64, 128, 16, 8, 8, 3}, 112, 0.73},
    {{packed, false, 64, 64, 16, 8, 8, 2}, 110, 0.45},
    {{packed, false, 64, 64, 16, 8, 8, 4}, 101, 0.69},
    {{packed, false, 128, 128, 8, 8, 8, 4, 128}, 102, 0.9},
    {{direct, false, 128, 128, 16, 8, 8, 2, 128}, 86, 1},
    {{direct, false, 64, 64, 16, 8, 8}, 87, 0.46},
    {{direct, false, 64, 64, 16, 8, 4}, 78, 0.59},
    {{direct, false, 64, 64, 16, 4, 4}, 67, 0.67},
    {{direct, false, 32, 32, 16, 4, 4}, 60, 0.21},
    {{direct, false, 128, 16, 16, 4, 4}, 57, 0.39},
    {{direct, false, 16, 128, 16, 4, 4}, 57, 0.37},
    {{direct, false, 16, 16, 16, 4, 4}, 34, 0.08},
};

constexpr Candidate double_candidates[] = {
    {hopper_parameters(Precision::f64), 120, 1},
    {{packed, true, 128, 128, 8, 64, 32, 2}, 83, 1},
    {{packed, true, 128, 64, 8, 64, 32, 3}, 76, 0.97},
    {{direct, true, 128, 64, 8, 64, 32}, 70, 0.78},
    {{direct, true, 64, 64, 16, 32, 32}, 63, 0.78},
    {{direct, true, 32, 64, 16, 32, 16}, 56, 0.4},
    {{direct, true, 128, 16, 16, 32, 16}, 48, 0.33},
    {{direct, true, 16, 128, 16, 16, 32}, 35, 0.43},
    {{direct, true, 16, 16, 16, 16, 16}, 31, 0.13},
};

constexpr Candidate plain_double_candidates[] = {
    {{packed, false, 128, 64, 8, 8, 4, 2}, 44, 0.8},
    {{direct, false, 64, 64, 8, 4, 4}, 34, 0.65},
    {{direct, false, 32, 32, 8, 4, 4}, 26, 0.25},
    {{direct, false, 16, 16, 8, 4, 4}, 10, 0.15},
};

constexpr Candidate half_candidates[] = {
    {hopper_parameters(Precision::f16), 1500, 1},
    {{packed, true, 128, 128, 32, 64, 64, 2}, 800, 0.7},
    {{packed, true, 128, 128, 16, 64, 64, 5}, 790, 0.7},
    {{direct, true, 128, 128, 32, 64, 32}, 350, 0.8},
    {{direct, true, 64, 64, 32, 32, 32}, 220, 0.4},
    {{direct, true, 32, 32, 32, 32, 16}, 110, 0.2},
};

std::span<const Candidate> candidates_for(const Member& member, Precision precision) {
    if (precision == Precision::f16 && member.nvidia >= 80) return half_candidates;
    if (!is_double(precision)) return single_candidates;
    // Only these generations have fast tensor cores for double precision.
    if (member.nvidia >= 80 && member.nvidia <= 100 && member.nvidia % 10 == 0)
        return double_candidates;
    return plain_double_candidates;
}

double cycles_of(const Candidate& candidate, Index slices, const Member& member,
                 Precision precision, const GemmShape& shape) {
    constexpr double launch_cycles = 6000;
    /// The host's time for a call, and for each further launch, which small products cannot hide.
    constexpr double call_cycles = 13'000, host_launch_cycles = 15'000;
    constexpr double unit_bytes_a_cycle = 10.5;
    constexpr double steps_at_ends = 26;
    const GemmParameters& p = candidate.parameters;
    const Index parts = parts_of(precision);
    const double rows = rounded_up(shape.rows * parts, p.rows);
    const double columns = rounded_up(shape.columns, p.columns);
    const double depth = rounded_up(divided_up(shape.depth * parts, slices), p.depth);
    const double groups_a_unit =
        std::ceil(rows / p.rows * columns / p.columns * shape.batch * slices / member.units);
    const double rate =
        candidate.rate * (1 - std::pow(1 - candidate.lone_share, std::min(groups_a_unit, 16.0)));
    const bool straddles_lines = p.method == direct && (shape.rows | shape.depth) % 16 != 0;
    double cycles = groups_a_unit * p.rows * p.columns *
                    (depth * (straddles_lines ? 1.13 : 1) + steps_at_ends) / rate;

    const double bytes_a_cycle = unit_bytes_a_cycle * member.units / shape.batch;
    int more_launches = 0;
    if (p.method != direct) {
        more_launches = 2;
        cycles += 2 * (rows + columns) * depth * stored_real_bytes(precision) / bytes_a_cycle;
    } else {
        const double factor_bytes =
            1.0 * (shape.rows + shape.columns) * shape.depth * element_bytes(precision);
        // The hundredth keeps them in order where memory sets the pace.
        cycles = std::max(cycles, factor_bytes / bytes_a_cycle) + cycles / 100;
    }
    if (slices > 1) {
        more_launches = 1;
        cycles += 86.0 * slices + 2.4 * shape.rows * parts * shape.columns * slices *
                                      real_bytes(precision) / bytes_a_cycle;
    }
    cycles += more_launches * launch_cycles;
    return std::max(cycles, call_cycles + more_launches * host_launch_cycles + cycles / 100);
}

struct Estimate {
    GemmParameters parameters;
    double cycles;
};

std::vector<Estimate> estimates_for_gpu(const Member& member, Precision precision,
                                        const GemmShape& shape) {
    std::vector<Estimate> estimates;
    for (const Candidate& candidate : candidates_for(member, precision)) {
        const GemmParameters& p = candidate.parameters;
        constexpr Index least_packed_depth = 64;
        if (!p.suits(member, precision) || (p.method != direct && shape.depth < least_packed_depth))
            continue;
        Estimate best{p, cycles_of(candidate, 1, member, precision, shape)};
        const double groups = 1.0 * divided_up(shape.rows * parts_of(precision), p.rows) *
                              divided_up(shape.columns, p.columns) * shape.batch;
        for (Index groups_a_unit = 1; p.method == direct && groups_a_unit <= 8;
             groups_a_unit *= 2) {
            const Index slices =
                std::min({static_cast<Index>(groups_a_unit * member.units / groups),
                          shape.depth / (2 * p.depth), Index{1024}});
            if (slices < 2) continue;
            const double cycles = cycles_of(candidate, slices, member, precision, shape);
            if (cycles >= best.cycles) continue;
            best.parameters.slices = slices;
            best.cycles = cycles;
        }
        estimates.push_back(best);
    }
    return estimates;
}

GemmParameters parameters_for_cpu(const Member& member, Precision precision) {
    const Index lanes = member.vector_bytes / real_bytes(precision);
    // The sums take three quarters of the registers: 32 with AVX-512, and 16 or more otherwise.
    const bool has_32_registers = member.vector_bytes == 64;
    GemmParameters p{.method = cpu,
                     .rows = 512,
                     .columns = 512,
                     .depth = 256,
                     .item_rows = (has_32_registers ? 4 : 2) * lanes,
                     .item_columns = 6,
                     .panel_rows = 512 / real_bytes(precision)};
    if (member.is_engine) return p;
    p.rows = p.columns = 128;
    p.depth = 64;
    p.panel_rows = 64;
    return p;
}

}  // namespace

GemmParameters modest_parameters(const Member& member, Precision precision) {
    if (member.is_cpu) return parameters_for_cpu(member, precision);
    const Index side = member.max_group_items >= 256 ? 64 : member.max_group_items >= 64 ? 32 : 16;
    return {direct, false, side, side, 8, 4, 4};
}

GemmParameters default_parameters(const Member& member, Precision precision,
                                  const GemmShape& shape) {
    if (member.is_cpu) return parameters_for_cpu(member, precision);
    const std::vector<Estimate> estimates = estimates_for_gpu(member, precision, shape);
    if (estimates.empty()) return modest_parameters(member, precision);
    return std::ranges::min(estimates, {}, &Estimate::cycles).parameters;
}

std::vector<GemmParameters> first_candidates(const Member& member, Precision precision,
                                             const GemmShape& shape) {
    std::vector<Estimate> estimates;
    if (!member.is_cpu) estimates = estimates_for_gpu(member, precision, shape);
    if (estimates.empty()) return {modest_parameters(member, precision)};
    std::ranges::stable_sort(estimates, {}, &Estimate::cycles);
    std::vector<GemmParameters> candidates;
    candidates.reserve(estimates.size());
    for (const Estimate& estimate : estimates) candidates.push_back(estimate.parameters);
    return candidates;
}

std::vector<GemmParameters> neighbours_of(const GemmParameters& parameters, const Member& member,
                                          Precision precision) {
    std::vector<GemmParameters> neighbours;
    const auto vary = [&](Index GemmParameters::*field, std::initializer_list<Index> values) {
        for (const Index value : values) {
            GemmParameters other = parameters;
            other.*field = value;
            if (other != parameters && other.suits(member, precision)) neighbours.push_back(other);
        }
    };
    const auto halve_and_double = [&](Index GemmParameters::*field) {
        vary(field, {parameters.*field * 2, parameters.*field / 2});
    };
    if (parameters.method == direct) halve_and_double(&GemmParameters::slices);
    if (parameters.method == packed)
        vary(&GemmParameters::stages, {parameters.stages + 1, parameters.stages - 1});
    if (parameters.method == cpu) halve_and_double(&GemmParameters::panel_rows);
    for (const auto field :
         {&GemmParameters::depth, &GemmParameters::rows, &GemmParameters::columns,
          &GemmParameters::item_rows, &GemmParameters::item_columns})
        halve_and_double(field);
    if (member.nvidia > 0) vary(&GemmParameters::registers, {0, 128, 168});
    return neighbours;
}

}  // namespace yoke::blas

#include "sparse/planning/sharing.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "sparse/planning/chooser.hpp"
#include "sparse/planning/survey.hpp"

namespace yoke::sparse {
namespace {

/// Members join in order of speed, for as long as that beats the cost of working together.
std::vector<double> predicted_weights(const Rows& rows, std::span<const Member> members,
                                      std::vector<double> speeds) {
    constexpr double split_seconds = 40e-6, link_bytes_a_second = 10e9, least_gain = 0.9;
    std::vector<std::size_t> order(members.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{}, [&](std::size_t i) {
        return speeds[i] * (members[i].is_lead ? 1.25 : 1);
    });
    // The parts of x and y that are not the first member's may have to move for each product.
    const double vector_seconds =
        1.0 * (rows.count + rows.columns) * rows.entry_bytes / link_bytes_a_second;
    const double first = speeds[order[0]];
    double total = first;
    double seconds = 1 / first;
    for (const std::size_t member : order | std::views::drop(1)) {
        const double joined = total + speeds[member];
        const double together = 1 / joined + split_seconds + vector_seconds * (1 - first / joined);
        if (together < least_gain * seconds) {
            total = joined;
            seconds = together;
        } else {
            speeds[member] = 0;
        }
    }
    return speeds;
}

std::vector<double> weights_of(const Rows& rows, std::span<const Member> members,
                               Precision precision, std::span<const Measurement> measurements) {
    const Workload whole = csr_workload(rows.count, rows.entries(), rows.entry_bytes);
    std::vector<double> fixed;
    std::vector<double> speeds;
    for (const Member& member : members) {
        const bool is_able = member.has_double || !blas::is_double(precision);
        fixed.push_back(is_able * std::max(member.fixed_weight, 0.0));
        speeds.push_back(
            is_able /
            (member.slowdown *
             Speeds(member, precision, rows.entries(), measurements).seconds(Format::csr, whole)));
    }
    return std::ranges::max(fixed) > 0 ? fixed : predicted_weights(rows, members, speeds);
}

/// A row costs about as much as two entries.
Index work_before(const Rows& rows, Index row) {
    return rows.begin(row) + 2 * row;
}

Index row_at_work(const Rows& rows, double work) {
    const Index row =
        *std::ranges::partition_point(std::views::iota(Index{0}, rows.count),
                                      [&](Index r) { return work_before(rows, r) < work; });
    return rows.count < 64 * row_alignment ? row
                                           : std::min(rounded_up(row, row_alignment), rows.count);
}

}  // namespace

std::vector<Allotment> share_rows(const Rows& rows, std::span<const Member> members,
                                  Precision precision, std::span<const Measurement> measurements,
                                  Index max_entries) {
    const std::vector<double> weights = weights_of(rows, members, precision, measurements);
    const double total = std::reduce(weights.begin(), weights.end());
    const auto all_work = static_cast<double>(work_before(rows, rows.count));
    std::vector<Allotment> allotments;
    double covered = 0;
    Index first = 0;
    for (std::size_t member = 0; member < members.size(); ++member) {
        const double work = weights[member] / total * all_work;
        // Half of a buffer is for padding.
        const double most = std::min<double>(
            max_entries, members[member].max_buffer_bytes / 2.0 / (rows.entry_bytes + 6));
        const Index pieces = std::ceil(work / most);
        for (Index piece = 0; piece < pieces; ++piece) {
            const Index end = row_at_work(rows, covered += work / pieces);
            if (end > first) allotments.push_back({member, first, end - first});
            first = end;
        }
    }
    return allotments;
}

}  // namespace yoke::sparse

#include "scheduler/tiling.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace yoke::scheduler {
namespace {

/// A staged transfer reaches its full rate well below this, and larger slots only evict more.
constexpr std::uint64_t ample_slice_bytes = 512 << 20;
/// The first upload and the last download overlap nothing, so a stream should have several slices.
constexpr std::uint64_t enough_slices = 16;
constexpr std::uint64_t small_slice_bytes = 32 << 20;
/// What moving one more separate range costs, in bytes of a long one.
constexpr std::uint64_t range_cost_bytes = 256;

std::uint64_t divide_up(std::uint64_t count, std::uint64_t divisor) {
    return (count + divisor - 1) / divisor;
}

std::uint64_t total_bytes(const StreamPlan& plan, const MemoryBudget& budget) {
    std::uint64_t total = 0;
    for (const Range& window : plan.resident) total += budget.cost_of(window.size());
    for (const Passage& passage : plan.passages)
        total += passage.slot_count * budget.cost_of(passage.slot_bytes);
    return total;
}

}  // namespace

BufferAccess access_to(const Operand& operand, std::span<const BufferAccess> of_box,
                       const Share& share) {
    const Region range(operand.range);
    const auto& [needed, written] = of_box[operand.buffer];
    return {intersect(needed, range),
            intersect(intersect(written, range), share.accesses[operand.buffer].written)};
}

bool fits(const StreamPlan& plan, const MemoryBudget& budget) {
    const std::uint64_t most = budget.max_allocation_bytes;
    return total_bytes(plan, budget) <= budget.total_bytes &&
           std::ranges::all_of(plan.resident,
                               [=](Range window) { return window.size() <= most; }) &&
           std::ranges::all_of(plan.passages,
                               [=](const Passage& one) { return one.slot_bytes <= most; });
}

Tiling::Tiling(const StreamRequest& request) : request_(request) {
    const GroupBox& all = request.share.groups;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (all.size()[axis] < 2) continue;
        GroupBox low = all;
        GroupBox high = all;
        low.end[axis] = high.begin[axis] = std::midpoint(all.begin[axis], all.end[axis]);
        const auto of_low = request.accesses_of(low);
        const auto of_high = request.accesses_of(high);
        for (const Operand& operand : request.operands) {
            shared_along_[axis].push_back(interfere(access_to(operand, of_low, request.share),
                                                    access_to(operand, of_high, request.share)));
        }
    }
}

void Tiling::restart(Mode mode) {
    mode_ = mode;
    const GroupBox& all = request_.share.groups;
    size_ = all.size();
    samples_ = {all.begin};
    for (std::size_t axis = 0; axis < 3; ++axis) samples_[0][axis] += (size_[axis] - 1) / 2;
    needs_.clear();
    must_stay_.clear();
    for (const Operand& operand : request_.operands) must_stay_.push_back(operand.must_stay);
    for (std::size_t i = alignments_.size(); mode.may_pitch && i < must_stay_.size(); ++i) {
        alignments_.push_back(must_stay_[i] ? 0 : request_.pitched_alignment(i));
    }
}

void Tiling::add_sample(const GroupBox& slice) {
    if (std::ranges::count(samples_, slice.begin) == 0) samples_.push_back(slice.begin);
    needs_.clear();
}

GroupBox Tiling::slice_at(const Triple& group, const Triple& size) const {
    GroupBox box = request_.share.groups;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        box.begin[axis] = group[axis] - (group[axis] - box.begin[axis]) % size[axis];
        box.end[axis] = std::min(box.begin[axis] + size[axis], box.end[axis]);
    }
    return box;
}

std::uint64_t Tiling::slice_count(const Triple& size) const {
    const Triple all = request_.share.groups.size();
    return divide_up(all[0], size[0]) * divide_up(all[1], size[1]) * divide_up(all[2], size[2]);
}

const Tiling::Needs& Tiling::needs_of(const Triple& size) {
    const auto [entry, is_new] = needs_.try_emplace(size, request_.operands.size());
    if (!is_new) return entry->second;
    for (const Triple& sample : samples_) {
        const std::vector<BufferAccess> accesses = request_.accesses_of(slice_at(sample, size));
        for (std::size_t i = 0; i < request_.operands.size(); ++i) {
            const auto [needed, written] =
                access_to(request_.operands[i], accesses, request_.share);
            const Region touched = unite(needed, written);
            const std::uint64_t linear =
                linear_window(touched, request_.budget.alignment_bytes).size_bytes();
            const std::uint64_t alignment = pitched_alignment(i);
            Need& need = entry->second[i];
            need.linear_bytes = std::max(need.linear_bytes, linear);
            need.least_bytes =
                std::max(need.least_bytes,
                         alignment == 0 ? linear : pitched_window(touched, alignment).size_bytes());
            need.is_read |= !needed.empty();
            need.is_written |= !written.empty();
        }
    }
    return entry->second;
}

bool Tiling::stays(std::size_t operand, const Triple& size) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (size[axis] < request_.share.groups.size()[axis] && shared_along_[axis][operand])
            return true;
    }
    return must_stay_[operand];
}

std::uint64_t Tiling::bytes_for_slice(const Triple& size) {
    std::uint64_t total = 0;
    const Needs& needs = needs_of(size);
    for (std::size_t i = 0; i < needs.size(); ++i) {
        total += stays(i, size) ? request_.operands[i].resident.size() : needs[i].least_bytes;
    }
    return total;
}

/// The slices along the axis are kept about equal.
Triple Tiling::shrunk(std::size_t axis, bool halves) const {
    const std::uint64_t all = request_.share.groups.size()[axis];
    Triple size = size_;
    size[axis] = halves ? divide_up(size[axis], 2) : size[axis] - divide_up(size[axis], 8);
    size[axis] = divide_up(all, divide_up(all, size[axis]));
    return size;
}

/// Whether some window shrinks nearly in step. A linear one barely notices a cut across its rows.
bool Tiling::is_progress(const Triple& smaller, std::size_t axis) {
    const double cut = 1 - static_cast<double>(smaller[axis]) / static_cast<double>(size_[axis]);
    const Needs& before = needs_of(size_);
    const Needs& after = needs_of(smaller);
    for (std::size_t i = 0; i < before.size(); ++i) {
        const double left =
            static_cast<double>(after[i].least_bytes) / static_cast<double>(before[i].least_bytes);
        if (!stays(i, smaller) && 1 - left >= cut / 8) return true;
    }
    return false;
}

std::optional<Triple> Tiling::best_step(bool halves) {
    std::optional<Triple> best;
    double best_growth = 0;
    // The last axis goes first and wins ties, as it is usually the slowest in memory.
    for (std::size_t axis = 3; axis-- > 0;) {
        if (size_[axis] == 1) continue;
        Triple smaller = shrunk(axis, halves);
        // A sample at an edge, or in a plateau, may show nothing until the cut is deeper.
        if (!halves && !is_progress(smaller, axis)) smaller = shrunk(axis, true);
        if (slice_count(smaller) > max_slices || !is_progress(smaller, axis)) continue;
        const double growth =
            std::log(static_cast<double>(bytes_for_slice(smaller)) /
                     static_cast<double>(bytes_for_slice(size_))) /
            std::log(static_cast<double>(size_[axis]) / static_cast<double>(smaller[axis]));
        if (best && growth >= best_growth) continue;
        best = smaller;
        best_growth = growth;
    }
    return best;
}

/// Goes on cutting while that adds next to no traffic.
void Tiling::shorten_pipeline() {
    const auto traffic = [this](const Triple& size) {
        return bytes_for_slice(size) / volume(size);
    };
    while (bytes_for_slice(size_) >
           (slice_count(size_) < enough_slices ? small_slice_bytes : ample_slice_bytes)) {
        const std::optional<Triple> smaller = best_step(true);
        if (!smaller || traffic(*smaller) > traffic(size_) * 9 / 8 || !arrange(*smaller)) return;
        size_ = *smaller;
    }
}

Passage Tiling::passage_of(std::size_t operand, const Need& need, const Triple& size) const {
    if (stays(operand, size)) return {};
    const Operand& own = request_.operands[operand];
    const bool is_pitched = need.least_bytes < need.linear_bytes;
    // A load is uploaded, used and downloaded, and each stage may have a slot.
    const std::size_t stages =
        mode_.overlaps && !is_kept_[operand] ? 1 + need.is_read + need.is_written : 1;
    if (stages * need.least_bytes < own.resident.size())
        return {stages, need.least_bytes, is_pitched};
    // A buffer has one resident window, which would span what lies between its operands.
    const bool is_alone = std::ranges::count(request_.operands, own.buffer, &Operand::buffer) == 1;
    return is_alone ? Passage{} : Passage{1, need.least_bytes, is_pitched};
}

StreamPlan Tiling::arranged(std::vector<Passage> passages) const {
    std::vector<Range> resident(request_.share.accesses.size());
    for (std::size_t i = 0; i < passages.size(); ++i) {
        const Operand& operand = request_.operands[i];
        if (passages[i].slot_count > 0) continue;
        resident[operand.buffer] =
            hull(resident[operand.buffer], request_.budget.aligned(operand.resident));
    }
    return {{}, std::move(passages), std::move(resident)};
}

std::optional<StreamPlan> Tiling::arrange(const Triple& size) {
    const Needs& needs = needs_of(size);
    std::vector<Passage> passages;
    passages.reserve(needs.size());
    for (std::size_t i = 0; i < needs.size(); ++i)
        passages.push_back(passage_of(i, needs[i], size));
    StreamPlan plan = arranged(passages);
    if (!fits(plan, request_.budget)) return std::nullopt;

    const auto try_instead = [&](std::size_t operand, const Passage& passage) {
        passages = plan.passages;
        passages[operand] = passage;
        if (StreamPlan other = arranged(passages); fits(other, request_.budget))
            plan = std::move(other);
    };
    // What room is left spares small operands their transfers, and others their pitch.
    for (std::size_t i = 0; i < needs.size(); ++i) {
        if (request_.operands[i].resident.size() <= request_.budget.total_bytes / 16)
            try_instead(i, {});
        if (plan.passages[i].is_pitched)
            try_instead(i, {plan.passages[i].slot_count, needs[i].linear_bytes});
    }
    return plan;
}

/// The innermost axis is the one along which most can stay in its slot.
void Tiling::choose_order() {
    const GroupBox& all = request_.share.groups;
    const GroupBox first = slice_at(all.begin, size_);
    const std::vector<BufferAccess> of_first = request_.accesses_of(first);
    Triple kept_bytes{};
    std::array<std::vector<bool>, 3> is_kept{is_kept_, is_kept_, is_kept_};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (first.end[axis] == all.end[axis]) continue;
        Triple next = all.begin;
        next[axis] = first.end[axis];
        const std::vector<BufferAccess> of_next = request_.accesses_of(slice_at(next, size_));
        for (std::size_t i = 0; i < request_.operands.size(); ++i) {
            const Operand& operand = request_.operands[i];
            const auto [needed, written] = access_to(operand, of_first, request_.share);
            if (!written.empty() || needed.empty() ||
                passage_of(i, needs_of(size_)[i], size_).slot_count == 0 ||
                needed != access_to(operand, of_next, request_.share).needed) {
                continue;
            }
            kept_bytes[axis] += needed.size_bytes() + range_cost_bytes * needed.ranges().size();
            is_kept[axis][i] = all.size()[axis] >= 4 * size_[axis];
        }
    }
    axes_ = {0, 1, 2};
    std::ranges::stable_sort(axes_, std::greater{},
                             [&](std::size_t axis) { return kept_bytes[axis]; });
    std::swap(is_kept_, is_kept[axes_[0]]);
    if (!arrange(size_)) std::swap(is_kept_, is_kept[axes_[0]]);
}

/// The other operands pass once for each kept load, so its second slot is better spent on width.
void Tiling::widen_kept_loads() {
    if (std::ranges::count(is_kept_, true) == 0) return;
    const Triple all = request_.share.groups.size();
    for (const std::size_t axis : {axes_[1], axes_[2]}) {
        for (Triple wider = size_; wider[axis] < all[axis];) {
            wider[axis] = std::min(wider[axis] + divide_up(wider[axis], 8), all[axis]);
            if (!arrange(wider)) break;
            if (slice_count(wider) < slice_count(size_)) size_ = wider;
        }
    }
}

std::vector<GroupBox> Tiling::all_slices() const {
    const GroupBox& all = request_.share.groups;
    const auto [inner, middle, outer] = axes_;
    std::vector<GroupBox> slices;
    Triple at{};
    for (at[outer] = all.begin[outer]; at[outer] < all.end[outer]; at[outer] += size_[outer]) {
        for (at[middle] = all.begin[middle]; at[middle] < all.end[middle];
             at[middle] += size_[middle]) {
            for (at[inner] = all.begin[inner]; at[inner] < all.end[inner];
                 at[inner] += size_[inner]) {
                slices.push_back(slice_at(at, size_));
            }
        }
    }
    return slices;
}

StreamPlan Tiling::propose() {
    is_kept_.assign(must_stay_.size(), false);
    while (!arrange(size_)) {
        const std::optional<Triple> smaller =
            best_step(bytes_for_slice(size_) > request_.budget.total_bytes);
        if (!smaller) return {};
        size_ = *smaller;
    }
    shorten_pipeline();
    choose_order();
    widen_kept_loads();
    StreamPlan plan = *arrange(size_);
    plan.slices = all_slices();
    return plan;
}

}  // namespace yoke::scheduler

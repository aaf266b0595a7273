#include "scheduler/stream_plan.hpp"

#include <algorithm>

#include "scheduler/tiling.hpp"

namespace yoke::scheduler {
namespace {

/// Limits on the planner's own time and memory.
constexpr std::size_t max_proposals = 24;
constexpr std::size_t max_remembered_ranges = 1 << 23;

/// Lists one operand's loads, slice by slice.
class LoadLister {
public:
    /// `alignment_bytes` is of the kind of window that the passage has.
    LoadLister(Passage& passage, std::uint64_t alignment_bytes, bool is_written)
        : passage_(passage), alignment_bytes_(alignment_bytes), is_written_(is_written) {}

    void add(std::size_t slice, BufferAccess access) {
        if (is_written_) {
            for (const Range& range : access.written.ranges()) writes_.push_back({range, slice});
            for (const Range& range : access.needed.ranges()) reads_.push_back({range, slice});
        }
        if (slice > 0 && !is_written_ && access.needed == last_needed_) {
            ++passage_.loads.back().end_slice;
            return;
        }
        const Region touched = unite(access.needed, access.written);
        const SlotWindow window =
            (passage_.is_pitched ? pitched_window : linear_window)(touched, alignment_bytes_);
        const SlotLoad& load = passage_.loads.emplace_back(
            SlotLoad{slice, slice + 1, window, blocks_through(window, access.needed),
                     blocks_through(window, access.written)});
        block_count_ += load.uploads.size() + load.downloads.size();
        if (window.size_bytes() > passage_.slot_bytes) {
            passage_.slot_bytes = window.size_bytes();
            largest_slice_ = slice;
        }
        last_needed_ = std::move(access.needed);
    }

    std::size_t remembered_ranges() const {
        return writes_.size() + reads_.size() + 3 * block_count_;
    }

    /// The slice that needs most, if that is more than was proposed.
    std::optional<std::size_t> largest_slice() const { return largest_slice_; }

    /// Whether some slice touches what another writes.
    bool has_conflict() {
        std::ranges::sort(writes_, {}, [](const Touch& touch) { return touch.range.begin; });
        const auto collide = [](const Touch& a, const Touch& b) {
            return b.range.begin < a.range.end;
        };
        if (std::ranges::adjacent_find(writes_, collide) != writes_.end()) return true;
        return std::ranges::any_of(reads_, [this](const Touch& read) {
            auto write = std::ranges::upper_bound(
                writes_, read.range.begin, {}, [](const Touch& touch) { return touch.range.end; });
            for (; write != writes_.end() && write->range.begin < read.range.end; ++write) {
                if (write->slice != read.slice) return true;
            }
            return false;
        });
    }

private:
    struct Touch {
        Range range;
        std::size_t slice = 0;
    };

    Passage& passage_;
    std::uint64_t alignment_bytes_;
    bool is_written_;
    Region last_needed_;
    std::vector<Touch> writes_;
    std::vector<Touch> reads_;
    std::size_t block_count_ = 0;
    std::optional<std::size_t> largest_slice_;
};

using Listers = std::map<std::size_t, LoadLister>;  ///< By operand.

/// Nothing if the plan would be too large to hold.
std::optional<Listers> list_loads(StreamPlan& plan, const StreamRequest& request,
                                  const Tiling& tiling) {
    Listers listers;
    for (std::size_t i = 0; i < plan.passages.size(); ++i) {
        Passage& passage = plan.passages[i];
        if (passage.slot_count == 0) continue;
        const Operand& operand = request.operands[i];
        listers.try_emplace(
            i, passage,
            passage.is_pitched ? tiling.pitched_alignment(i) : request.budget.alignment_bytes,
            overlaps(request.share.accesses[operand.buffer].written, Region(operand.range)));
    }
    for (std::size_t slice = 0; slice < plan.slices.size(); ++slice) {
        const std::vector<BufferAccess> accesses = request.accesses_of(plan.slices[slice]);
        std::size_t remembered = 0;
        for (auto& [operand, lister] : listers) {
            lister.add(slice, access_to(request.operands[operand], accesses, request.share));
            remembered += lister.remembered_ranges();
        }
        if (remembered > max_remembered_ranges) return std::nullopt;
    }
    for (Passage& passage : plan.passages)
        passage.slot_count = std::min(passage.slot_count, passage.loads.size());
    return listers;
}

StreamPlan plan_in_mode(const StreamRequest& request, Tiling& tiling) {
    for (std::size_t proposals = 0; proposals < max_proposals; ++proposals) {
        StreamPlan plan = tiling.propose();
        if (plan.slices.empty()) break;
        std::optional<Listers> listers = list_loads(plan, request, tiling);
        if (!listers) break;

        bool is_sound = fits(plan, request.budget);
        for (auto& [operand, lister] : *listers) {
            if (const auto slice = lister.largest_slice()) tiling.add_sample(plan.slices[*slice]);
            if (!lister.has_conflict()) continue;
            tiling.keep_resident(operand);
            is_sound = false;
        }
        if (is_sound) return plan;
    }
    return {};
}

}  // namespace

bool interfere(const BufferAccess& a, const BufferAccess& b) {
    return overlaps(a.written, b.written) || overlaps(a.written, b.needed) ||
           overlaps(a.needed, b.written);
}

StreamPlan plan_stream(const StreamRequest& request) {
    Tiling tiling(request);
    for (const bool may_pitch : {false, true}) {
        for (const bool overlaps : {true, false}) {
            tiling.restart({may_pitch, overlaps});
            if (StreamPlan plan = plan_in_mode(request, tiling); !plan.slices.empty()) return plan;
        }
    }
    return {};
}

}  // namespace yoke::scheduler

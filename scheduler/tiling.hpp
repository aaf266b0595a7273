#pragma once

#include <map>

#include "scheduler/stream_plan.hpp"

namespace yoke::scheduler {

/// One operand's part of a box's accesses, within those of the share.
BufferAccess access_to(const Operand& operand, std::span<const BufferAccess> of_box,
                       const Share& share);

/// Whether the plan's slots and resident windows are within the budget.
bool fits(const StreamPlan& plan, const MemoryBudget& budget);

/// Searches for a size of slice whose windows fit, by evaluating a few sample slices. What it
/// proposes must be checked against all slices, and it can be told what that finds.
class Tiling {
public:
    struct Mode {
        bool may_pitch = false;
        bool overlaps = false;  ///< There are several slots for an operand.
    };

    /// The request must outlive it.
    explicit Tiling(const StreamRequest& request);

    /// Goes back to one slice of everything.
    void restart(Mode mode);

    /// Shrinks the slices until the samples fit. The plan has no loads yet, and no slices if there
    /// is no such size.
    StreamPlan propose();

    /// Takes the slice that holds this one's first group as a further sample.
    void add_sample(const GroupBox& slice);
    void keep_resident(std::size_t operand) { must_stay_[operand] = true; }

    /// Zero if the operand is to have linear windows only.
    std::uint64_t pitched_alignment(std::size_t operand) const {
        return mode_.may_pitch ? alignments_[operand] : 0;
    }

private:
    /// The most that the samples need of one operand.
    struct Need {
        std::uint64_t linear_bytes = 0;
        std::uint64_t least_bytes = 0;  ///< With a pitch, if that may be.
        bool is_read = false;
        bool is_written = false;
    };
    using Needs = std::vector<Need>;

    GroupBox slice_at(const Triple& group, const Triple& size) const;
    std::uint64_t slice_count(const Triple& size) const;
    const Needs& needs_of(const Triple& size);
    bool stays(std::size_t operand, const Triple& size) const;
    std::uint64_t bytes_for_slice(const Triple& size);
    Triple shrunk(std::size_t axis, bool halves) const;
    bool is_progress(const Triple& smaller, std::size_t axis);
    std::optional<Triple> best_step(bool halves);
    void shorten_pipeline();

    Passage passage_of(std::size_t operand, const Need& need, const Triple& size) const;
    StreamPlan arranged(std::vector<Passage> passages) const;
    std::optional<StreamPlan> arrange(const Triple& size);
    void choose_order();
    void widen_kept_loads();
    std::vector<GroupBox> all_slices() const;

    const StreamRequest& request_;
    Mode mode_;
    Triple size_{};  ///< Of a slice, in groups.
    std::vector<Triple> samples_;
    std::map<Triple, Needs> needs_;
    std::vector<std::uint64_t> alignments_;
    std::vector<bool> must_stay_;
    std::array<std::size_t, 3> axes_{};  ///< In the order of slices, from the innermost.
    std::vector<bool> is_kept_;          ///< Its load serves many slices in a row.
    /// For each axis, the operands that must stay if it is cut.
    std::array<std::vector<bool>, 3> shared_along_;
};

}  // namespace yoke::scheduler

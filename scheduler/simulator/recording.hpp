#pragma once

#include <memory>

#include "scheduler/auto/machine_costs.hpp"
#include "scheduler/auto/work_curve.hpp"
#include "scheduler/simulator/outline.hpp"

/// A program's run, apart from the machine and the policy that it had.
namespace yoke::scheduler {

/// A kernel's launches of about one size.
struct RecordedKernel {
    std::string name;
    /// By MemberKind: its time there over what the data sheets say. Zero where it never ran.
    std::array<double, 3> kind_factors{};
    double company_factor = 1;  ///< By which it is slower on a CPU member beside another.
    double merge_seconds = 0;   ///< Zero if none was seen.
    WorkCurve curve;
    std::size_t curve_axis = 0;
};

struct Step {
    enum class Kind : std::uint8_t {
        launch,
        write,
        read,
        copy,
        fill,
        map,
        unmap,
        marker,
        wait,
        initialise,
        release,
    };
    struct Use {
        std::uint64_t buffer = 0;
        std::uint64_t size_bytes = 0;
        Range range;
        bool is_read = false;
        bool is_written = false;
    };

    Kind kind = Kind::marker;
    std::uint64_t thread = 0;
    double own_seconds = 0;  ///< That the thread spent by itself before the call.

    std::uint64_t number = 0;
    std::uint64_t queue = 0;  ///< For a wait, zero unless it is for a whole queue.
    bool is_in_order = true;
    bool is_barrier = false;
    std::vector<std::uint64_t> after;
    std::vector<Use> uses;

    /// Of a command other than a launch: how long it took, and on which recorded member.
    double seconds = 0;
    MemberId member{};

    // Of a launch.
    std::size_t kernel = 0;
    GroupBox groups;
    std::uint64_t work_items = 1;
    double work = 0;           ///< Seconds on a lone member of rate one and kind factor one.
    double build_seconds = 0;  ///< That it waited for a compiler.
    std::shared_ptr<const Outline> outline;
};

struct Recording {
    MachineCosts machine;
    std::vector<RecordedKernel> kernels;
    std::vector<Step> steps;  ///< In the order of their calls.
};

/// The time in which some command is unfinished, or the program is between two that follow closely.
class BusyTime {
public:
    /// In the order of their calls.
    void add(double called_seconds, double ended_seconds) {
        constexpr double short_gap_seconds = 20e-6;
        const double start = called_seconds < end_ + short_gap_seconds ? end_ : called_seconds;
        total_ += std::max(0.0, ended_seconds - start);
        end_ = std::max(end_, ended_seconds);
    }
    double seconds() const { return total_; }

private:
    double total_ = 0;
    double end_ = -1e9;
};

}  // namespace yoke::scheduler

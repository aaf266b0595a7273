#include "runtime/members/engine/group_runner.hpp"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <cfenv>

#include "compiler/native/host_functions.hpp"
#include "runtime/support/clock.hpp"
#include "runtime/support/hand_over.hpp"
#include "runtime/support/host_memory.hpp"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace yoke::runtime {
namespace {

/// Kernels round to nearest, keep denormals and never trap, whatever the application has set.
class DefaultFloatingPoint {
public:
#if defined(__x86_64__)
    DefaultFloatingPoint() { _mm_setcsr(_MM_MASK_MASK); }
    ~DefaultFloatingPoint() { _mm_setcsr(saved_); }

private:
    unsigned saved_ = _mm_getcsr();
#else
    DefaultFloatingPoint() {
        std::fegetenv(&saved_);
        std::fesetenv(FE_DFL_ENV);
    }
    ~DefaultFloatingPoint() { std::fesetenv(&saved_); }

private:
    std::fenv_t saved_{};
#endif
};

/// Also leaves room for kernels that run a little past the end of a local array.
std::uint64_t padded(std::uint64_t size_bytes) {
    constexpr std::uint64_t unit = 128;
    return (size_bytes / unit + 3) * unit;
}

/// One thread's local memory and scratch, and its view of the launch.
class Workspace {
public:
    void prepare(const EngineLaunch& launch) {
        std::uint64_t used = padded(launch.code->scratch_bytes());
        std::uint64_t needed = used;
        for (const auto& argument : launch.arguments) {
            if (argument.local_bytes > 0) needed += padded(argument.local_bytes);
        }
        if (needed > size_bytes_) {
            memory_ = std::make_unique<HostMemory>(needed);
            size_bytes_ = needed;
        }

        pointers_.clear();
        for (const auto& argument : launch.arguments) {
            if (argument.is_value) {
                pointers_.push_back(const_cast<std::byte*>(&launch.values[argument.value_offset]));
            } else if (argument.local_bytes > 0) {
                pointers_.push_back(memory_->data() + used);
                used += padded(argument.local_bytes);
            } else {
                pointers_.push_back(argument.memory);
            }
        }
        const scheduler::LaunchShape& shape = launch.shape;
        view_ = {pointers_.data(), memory_->data(), shape.global_offset, shape.all_groups().end,
                 shape.dimensions};
        groups_ = launch.groups;
    }

    /// Groups are numbered along x, then y, then z.
    void run(const compiler::NativeKernel& code, std::uint64_t first, std::uint64_t end) const {
        const scheduler::Triple counts = groups_.size();
        const auto& [x, y, z] = groups_.begin;
        for (std::uint64_t row = first / counts[0]; first < end; ++row) {
            const std::uint64_t row_start = row * counts[0];
            const std::uint64_t row_end = std::min(end, row_start + counts[0]);
            code.run(view_, x + first - row_start, x + row_end - row_start, y + row % counts[1],
                     z + row / counts[1]);
            first = row_end;
        }
    }

private:
    std::unique_ptr<HostMemory> memory_;
    std::uint64_t size_bytes_ = 0;
    std::vector<void*> pointers_;
    compiler::NativeLaunch view_;
    scheduler::GroupBox groups_;
};

/// Hands out long runs of groups first, for the prefetchers, and short ones last, for balance.
class GroupDealer {
public:
    GroupDealer(std::uint64_t count, std::uint64_t threads, std::uint64_t best_run)
        : count_(count),
          threads_(threads),
          shortest_(
              std::max(count / (threads * 256), std::min(best_run, count / (threads * 4) + 1))),
          longest_(std::max(count / (threads * 8), shortest_)) {}

    /// Empty when all have been dealt.
    std::pair<std::uint64_t, std::uint64_t> deal() {
        std::uint64_t first = next_.load(std::memory_order_relaxed);
        std::uint64_t end = 0;
        do {
            const std::uint64_t left = count_ - first;
            end = first + std::min(left, std::clamp(left / (threads_ * 3), shortest_, longest_));
        } while (!next_.compare_exchange_weak(first, end, std::memory_order_relaxed));
        return {first, end};
    }

private:
    std::uint64_t count_;
    std::uint64_t threads_;
    std::uint64_t shortest_;
    std::uint64_t longest_;
    alignas(64) std::atomic<std::uint64_t> next_{0};
};

}  // namespace

struct GroupRunner::State {
    tbb::task_arena arena;
    std::vector<Workspace> workspaces;
};

GroupRunner::GroupRunner(unsigned threads)
    : state_(
          new State{tbb::task_arena(static_cast<int>(threads)), std::vector<Workspace>(threads)}) {}

GroupRunner::~GroupRunner() = default;

std::uint64_t GroupRunner::run(const EngineLaunch& launch, std::uint64_t solo_ns) {
    const std::uint64_t groups = launch.groups.group_count();
    const bool has_no_helper = groups == 1 || state_->workspaces.size() == 1;
    std::uint64_t done = 0;
    std::uint64_t busy_ns = 0;
    if (has_no_helper || solo_ns > 0) {
        Workspace& workspace = state_->workspaces.front();
        workspace.prepare(launch);
        const DefaultFloatingPoint environment;
        const std::uint64_t start_ns = host_time_ns();
        // The clock is read between ever longer runs, in case the launch is not tiny after all.
        do {
            const std::uint64_t end = has_no_helper ? groups : std::min(groups, 4 * done + 1);
            workspace.run(*launch.code, done, end);
            done = end;
            busy_ns = host_time_ns() - start_ns;
        } while (done < groups && busy_ns < solo_ns);
    }
    if (done < groups) busy_ns += run_together(launch, done);
    compiler::flush_kernel_output();
    return busy_ns;
}

std::uint64_t GroupRunner::run_together(const EngineLaunch& launch, std::uint64_t first_group) {
    const std::uint64_t groups = launch.groups.group_count() - first_group;
    static const auto cores = static_cast<std::uint64_t>(tbb::info::default_concurrency());
    const std::uint64_t free_cores = launch.leaves_a_core && cores > 1 ? cores - 1 : cores;
    const auto threads = std::min<std::uint64_t>({state_->workspaces.size(), groups, free_cores});
    for (std::uint64_t i = 0; i < threads; ++i) state_->workspaces[i].prepare(launch);

    GroupDealer dealer(groups, threads, launch.code->grouping().best_run);
    std::atomic<std::uint64_t> busy_ns{0};
    const auto work = [&](std::uint64_t thread) {
        take_over(this);
        const DefaultFloatingPoint environment;
        const std::uint64_t start_ns = host_time_ns();
        for (auto run = dealer.deal(); run.first < run.second; run = dealer.deal()) {
            state_->workspaces[thread].run(*launch.code, first_group + run.first,
                                           first_group + run.second);
        }
        busy_ns += host_time_ns() - start_ns;
        hand_over(this);
    };
    hand_over(this);
    state_->arena.execute(
        [&] { tbb::parallel_for(std::uint64_t{0}, threads, work, tbb::simple_partitioner()); });
    take_over(this);
    return busy_ns;
}

}  // namespace yoke::runtime

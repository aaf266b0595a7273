#pragma once

#include <memory>

#include "compiler/native/native_kernel.hpp"
#include "runtime/support/small_vector.hpp"
#include "scheduler/launch_shape.hpp"

namespace yoke::runtime {

/// A launch with all that it needs to run later.
struct EngineLaunch {
    struct Argument {
        std::byte* memory = nullptr;
        std::uint64_t local_bytes = 0;
        std::uint32_t value_offset = 0;  ///< Into `values`, if `is_value`.
        bool is_value = false;
    };

    const compiler::NativeKernel* code = nullptr;
    scheduler::LaunchShape shape;
    scheduler::GroupBox groups;  ///< Those to run.
    bool leaves_a_core = false;
    SmallVector<Argument, 12> arguments;
    SmallVector<std::byte, 128> values;
};

/// Runs one launch at a time on a oneTBB arena of its own, which the calling thread joins.
class GroupRunner {
public:
    explicit GroupRunner(unsigned threads);
    ~GroupRunner();

    /// Starts groups in rising order, on this thread alone for the first `solo_ns`. Returns the
    /// threads' summed time in nanoseconds. Throws std::bad_alloc if there is no memory for
    /// scratch.
    std::uint64_t run(const EngineLaunch& launch, std::uint64_t solo_ns);

private:
    std::uint64_t run_together(const EngineLaunch& launch, std::uint64_t first_group);

    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace yoke::runtime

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
    SmallVector<Argument, 12> arguments;
    SmallVector<std::byte, 128> values;
};

/// Runs one launch at a time on a oneTBB arena of its own, which the calling thread joins.
class GroupRunner {
public:
    explicit GroupRunner(unsigned threads);
    ~GroupRunner();

    /// Both start groups in rising order, and return the threads' summed time in nanoseconds. They
    /// throw std::bad_alloc, before any group has run, if there is no memory for scratch.
    std::uint64_t run_on_all_threads(const EngineLaunch& launch);
    std::uint64_t run_on_this_thread(const EngineLaunch& launch);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace yoke::runtime

#pragma once

#include <memory>

#include "runtime/members/execution.hpp"

namespace yoke::runtime {

/// What a command does. It holds everything that it needs, as captured at enqueue.
class Work {
public:
    virtual ~Work() = default;

    /// Submits the work or carries it out. Returns false, with nothing of the command itself done,
    /// if that would block and the execution may not. Throws on failure.
    [[nodiscard]] virtual bool run(Execution& execution) = 0;

    /// Whether only running it can tell if it must be refused. Its call then waits for that.
    virtual bool is_in_doubt() const { return false; }
};

template <class Function>
std::unique_ptr<Work> make_work(Function function) {
    struct FunctionWork final : Work {
        explicit FunctionWork(Function&& function) : function_(std::move(function)) {}
        bool run(Execution& execution) override { return function_(execution); }
        Function function_;
    };
    return std::make_unique<FunctionWork>(std::move(function));
}

/// For markers, barriers and empty commands.
inline std::unique_ptr<Work> no_work() {
    return make_work([](Execution& execution) { return execution.follow_prerequisites(); });
}

}  // namespace yoke::runtime

#pragma once

#include "cli/simulate/trace_contents.hpp"

namespace yoke::cli {

/// Works out from a trace's launches what each kernel costs, and how it may be cut.
class RecordedKernels {
public:
    /// Both must outlive it. Throws std::runtime_error for a launch whose shape is impossible.
    RecordedKernels(const TracedCommands& commands, const scheduler::MachineCosts& machine);

    std::vector<scheduler::RecordedKernel> kernels() const;
    /// Those whose footprints are not in the trace.
    std::vector<std::string> guessed_names() const;

    /// Fills in a launch's own fields. The step must have its uses.
    void describe(const TracedCommand& launch, scheduler::Step& step);

private:
    struct Kernel {
        scheduler::RecordedKernel facts;
        std::vector<const TracedCommand*> launches;
        std::shared_ptr<const scheduler::Outline> outline;  ///< The latest seen.
        bool is_guessed = false;
    };

    void learn_kind_factors(Kernel& kernel) const;
    void learn_company(Kernel& kernel) const;
    void learn_curve(Kernel& kernel) const;
    double work_of(const trace::Operation& operation, const TracedCommand& launch) const;
    double work_of(const trace::Operation& operation, const TracedCommand& launch,
                   const Kernel& kernel) const;

    const scheduler::MachineCosts& machine_;
    std::vector<Kernel> kernels_;
    std::map<const TracedCommand*, std::size_t> kernel_of_;
};

}  // namespace yoke::cli

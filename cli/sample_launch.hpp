#pragma once

#include "cli/explain.hpp"
#include "compiler/native/native_kernel.hpp"
#include "compiler/summary/footprint.hpp"
#include "compiler/summary/program.hpp"
#include "scheduler/split.hpp"

namespace yoke::cli {

/// A launch of one kernel to explain it by, on distinct buffers that are larger than it needs, and
/// images of its own size.
class SampleLaunch {
public:
    /// Throws std::invalid_argument if the request does not fit the kernel.
    SampleLaunch(const compiler::KernelSignature& kernel, const compiler::KernelSummary& summary,
                 const ExplainRequest& request);

    const scheduler::LaunchShape& shape() const { return shape_; }

    /// The sizes and the scalars that footprints depend on.
    std::string description() const;

    /// The size of what the argument points to, or 0.
    std::uint64_t size_bytes(std::size_t argument) const {
        return argument_value(argument).buffer_size_bytes;
    }

    compiler::Specialisation specialisation(const runtime::Settings& settings) const;

    /// One for each argument.
    std::vector<compiler::Footprint> footprints(const scheduler::GroupBox& groups) const;

    scheduler::Split split_in_two() const;

private:
    compiler::ArgumentValue argument_value(std::size_t index) const;
    std::uint32_t axes_in_use();
    void choose_shape(const ExplainRequest& request);
    void choose_values(const std::vector<std::string>& given);

    const compiler::KernelSignature& kernel_;
    const compiler::KernelSummary& summary_;
    scheduler::LaunchShape shape_;
    std::vector<std::int64_t> numbers_;
    std::vector<std::vector<std::byte>> values_;
};

}  // namespace yoke::cli

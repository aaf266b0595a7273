#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::compiler {

/// A kernel's memory accesses, as expressions over its arguments and work-item ids.
struct AccessModel;

enum class StoredType : std::uint8_t { other, half, single_precision, double_precision };

/// What analysis found out about one kernel. It may overestimate what the kernel touches, and never
/// underestimates it. Immutable, so any thread may use it.
struct KernelSummary {
    /// Why no launch of the kernel may be split, for the user to read. Empty when that is left to
    /// each launch's footprints.
    std::string whole_reason;

    /// Work-items may pass data through local memory with no barrier in between, so only a device
    /// that runs them in lockstep like the lead member gives the lead's answer.
    bool needs_lockstep = false;

    /// Indices of the `value` arguments that footprints depend on.
    std::vector<std::uint32_t> footprint_arguments;

    /// Null when nothing is known: any byte of any buffer may be read and written.
    std::shared_ptr<const AccessModel> accesses;

    /// It may call `printf`, so a launch cannot be run twice.
    bool prints = false;

    /// Indices of the pointer arguments whose contents can narrow footprints.
    std::vector<std::uint32_t> index_arguments;

    /// By argument: the floating-point type of all that is stored through it. May be short.
    std::vector<StoredType> stored_types;

    /// For each directive whose range cannot be computed, its argument and why.
    std::vector<std::string> ignored_directives;
};

std::string serialize(const KernelSummary& summary);

/// Nothing when the bytes are damaged or of another format version.
std::optional<KernelSummary> parse_kernel_summary(std::string_view bytes);

}  // namespace yoke::compiler

#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace yoke::compiler {

enum class ArgumentKind : std::uint8_t {
    value,
    global_pointer,
    constant_pointer,
    local_pointer,
    image,
    sampler,
};

enum class ImageAccess : std::uint8_t { none, read_only, write_only, read_write };

/// A kernel parameter, as clGetKernelArgInfo describes it.
struct ArgumentInfo {
    std::string name;
    std::string type_name;
    ArgumentKind kind = ArgumentKind::value;
    std::uint64_t size_bytes =
        0;  ///< Of a `value` argument. A 3-vector has the size of a 4-vector.
    bool is_const = false;
    bool is_restrict = false;
    bool is_volatile = false;
    ImageAccess access = ImageAccess::none;
};

struct KernelSignature {
    std::string name;
    std::vector<ArgumentInfo> arguments;
    std::string attributes;                              ///< For CL_KERNEL_ATTRIBUTES.
    std::array<std::uint64_t, 3> required_local_size{};  ///< Zeros when the kernel states none.

    /// True when a share must run from `split_source`, with a ShareArgument after the kernel's own
    /// arguments. False when a global offset alone makes every work-item query right, so that
    /// `whole_source` serves for shares too.
    bool needs_share_argument = false;

    /// Why shares of this kernel cannot be made to see the whole launch. Empty when they can.
    std::string rewrite_failure;

    /// False when no work-item can tell how the launch is cut into work-groups.
    bool sees_groups = true;

    /// The size of the `local` variables that the kernel declares or reaches.
    std::uint64_t local_memory_bytes = 0;

    /// It reaches recursion, assembly or another feature that the CPU engine lacks.
    bool may_defeat_engine = false;

    /// It reaches an atomic or a volatile access, the only ways to see another group's progress.
    bool may_wait_for_groups = true;
};

/// The last argument of a rewritten kernel, a `ulong8`. A share is launched with the whole launch's
/// dimensions and local size, and with its global offset moved on by `first_group * local_size`.
/// Unused axes have a first group of 0 and a count of 1.
struct ShareArgument {
    std::array<std::uint64_t, 4> first_group{};
    std::array<std::uint64_t, 4> whole_group_count{};
};

enum class BuildOutcome : std::uint8_t { built, invalid_options, failed };

struct CompiledProgram {
    BuildOutcome outcome = BuildOutcome::failed;
    std::string log;                       ///< Diagnostics, with the user's own line numbers.
    std::vector<KernelSignature> kernels;  ///< In source order.

    /// Self-contained OpenCL C, with includes, conditionals and the user's macros resolved.
    /// Building it again with `member_options` gives the same program.
    std::string whole_source;
    /// The same kernels under the same names, rewritten for shares. Empty when none needs that.
    std::string split_source;
    /// Options that every driver takes: no paths, definitions or vendor flags.
    std::string member_options;
};

}  // namespace yoke::compiler

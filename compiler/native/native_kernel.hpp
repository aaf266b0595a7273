#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "compiler/summary/image.hpp"

/// Native code for the CPU engine, as the runtime sees it. Nothing here needs LLVM.
namespace yoke::compiler {

/// Everything that a kernel's native code is specialised on, besides the host's processor.
struct Specialisation {
    std::array<std::uint64_t, 3> local_size{1, 1, 1};
    /// No two buffer arguments share a byte.
    bool buffers_are_distinct = false;
    /// Along every axis, the global offset plus the global size is below 2^31.
    bool ids_are_small = false;
    /// Names from optional_passes() to leave out.
    std::vector<std::string> disabled_passes;
    /// One of instruction_sets(), or empty for the host's best.
    std::string instruction_set;
    /// One for each image argument, and one for each sampler argument, in the kernel's order.
    std::vector<PixelFormat> image_formats;
    std::vector<SamplerBits> samplers;

    auto operator<=>(const Specialisation&) const = default;
};

std::vector<std::string> optional_passes();
/// Those that this processor runs, the best last.
std::vector<std::string> instruction_sets();

/// A launch, as native code reads it. Unused axes have one group and no offset.
struct NativeLaunch {
    /// For each argument: the address of a value's bytes (at any alignment), or the pointer itself.
    /// A `local` pointer is this thread's own, and aligned to 128 bytes. An image is the address of
    /// an ImageArgument. A sampler's entry is not read.
    void* const* arguments = nullptr;
    /// This thread's own `scratch_bytes()`, aligned to 128 bytes, with any contents.
    std::byte* scratch = nullptr;
    std::array<std::uint64_t, 3> global_offset{};
    std::array<std::uint64_t, 3> group_count{1, 1, 1};
    std::uint64_t dimensions = 1;
};

/// What one pass did to a kernel, or why it did not.
struct Remark {
    std::string pass;
    bool applied = false;
    std::string text;
    std::uint32_t line = 0;  ///< In the user's source; 0 for the kernel as a whole.
};

/// How native code may best be given its groups.
struct Grouping {
    /// It cannot tell how a launch is cut into groups, so it serves for any that its own size
    /// divides.
    bool is_blind = false;
    /// It runs this many neighbouring groups as one, and is slower on shorter runs.
    std::uint64_t best_run = 1;
};

/// A kernel's code, loaded into this process. Any thread may run it.
class NativeKernel {
public:
    virtual ~NativeKernel() = default;

    /// For the kernel's `local` variables, and private data that is large or lives across barriers.
    virtual std::uint64_t scratch_bytes() const = 0;

    virtual Grouping grouping() const = 0;

    virtual const std::vector<Remark>& remarks() const = 0;

    /// Runs the groups `[first_x, end_x)` of the row at `y` and `z`, starting them in rising order.
    /// Needs at most 256 KiB of stack.
    virtual void run(const NativeLaunch& launch, std::uint64_t first_x, std::uint64_t end_x,
                     std::uint64_t y, std::uint64_t z) const = 0;
};

struct NativeBuild {
    std::shared_ptr<const NativeKernel> kernel;  ///< Null on failure.
    std::string log;
};

}  // namespace yoke::compiler

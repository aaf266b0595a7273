#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/native/native_kernel.hpp"

namespace yoke::compiler {

/// Eight bytes of an image to which the loader adds an address.
struct Fixup {
    std::uint64_t offset = 0;
    std::string import;  ///< A host function, or empty for the image's own start.
};

/// A kernel's code and constants, linked to run at any multiple of the page size.
struct NativeImage {
    /// Raise it with any change to this struct, to NativeLaunch or to NativeEntry.
    static constexpr std::uint64_t current_version = 3;

    std::uint64_t version = current_version;
    std::string log;  ///< Why there is no code. Empty when there is.
    std::string instruction_set;
    std::string bytes;
    std::uint64_t entry_offset = 0;
    std::vector<Fixup> fixups;
    std::uint64_t scratch_bytes = 0;
    bool flushes_subnormals = false;  ///< The program was built with `-cl-denorms-are-zero`.
    Grouping grouping;
    std::vector<Remark> remarks;
};

/// The function at an image's `entry_offset`. See NativeKernel::run.
using NativeEntry = void(const NativeLaunch* launch, std::uint64_t first_x, std::uint64_t end_x,
                         std::uint64_t y, std::uint64_t z);

/// Maps an image into this process, never writable and executable at once. Fails with a log if the
/// image is malformed, imports an unknown function, or is for another processor.
NativeBuild load_image(NativeImage image);

/// Differs between processors that may not share native code.
std::string processor_identity();

}  // namespace yoke::compiler

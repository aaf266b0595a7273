#pragma once

#include <CL/cl.h>

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "compiler/summary/program.hpp"

namespace yoke::compiler {

using Words = std::vector<std::uint64_t>;

struct Launch {
    cl_uint dimensions = 1;
    std::array<std::size_t, 3> offset{0, 0, 0};
    std::array<std::size_t, 3> global_size{1, 1, 1};
    std::array<std::size_t, 3> local_size{1, 1, 1};
};

/// A value, or a buffer's contents, which the kernel changes in place. An empty buffer is a null
/// pointer, and buffers that start at one address are one.
struct KernelArgument {
    std::span<std::byte> bytes;
    bool is_buffer = false;
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

/// A program built by another platform, with no part of Yoke in between. Any failure throws.
class ReferenceProgram {
public:
    ReferenceProgram(const std::string& source, const std::string& options,
                     const std::string& platform = "Portable Computing Language");

    /// Runs a kernel whose arguments are a buffer holding `words`, then `share` and a buffer
    /// holding `input`, where they are given.
    void run(const std::string& kernel_name, const Launch& launch, Words& words,
             const ShareArgument* share = nullptr, Words* input = nullptr) const;

    void run(const std::string& kernel_name, const Launch& launch,
             std::span<const KernelArgument> arguments) const;

private:
    cl_device_id device_;
    Owned<cl_context> context_;
    Owned<cl_command_queue> queue_;
    Owned<cl_program> program_;
};

}  // namespace yoke::compiler

#pragma once

#include <gmock/gmock.h>

#include "compiler/client/compiler_client.hpp"
#include "tests/compiler/reference_device.hpp"

namespace yoke::compiler {

using Values = std::vector<std::uint32_t>;

/// Comes before every test's source. `l` and `g` number a work-item in its group and in the launch.
extern const std::string prelude;

/// A kernel `k(global uint* out, global const uint* in)` with this body.
std::string kernel_with(const std::string& body);

Launch line_of_groups(std::size_t group_count, std::size_t local_size);

/// The specialisation that the runtime would choose for separate buffers.
Specialisation specialise(const Launch& launch, std::vector<std::string> disabled_passes = {});

/// Builds the kernel `k`, with no cache.
NativeBuild build_kernel(const std::string& source, const Specialisation& specialisation,
                         const std::string& options = "");

/// Runs every group, with scratch memory that is dirty and no larger than asked for.
void run_groups(const NativeKernel& kernel, const Launch& launch, std::vector<void*> arguments);

/// What the buffer `in` holds.
Values test_input();

struct Outcome {
    Values out;
    std::vector<Remark> remarks;

    bool applied(const std::string& pass) const;
};

/// Runs `kernel_with(body)` on an `out` that starts as zeros. Throws if it does not build.
Outcome run_body(const std::string& body, const Launch& launch,
                 const Specialisation& specialisation, std::size_t out_count);

/// Checks `out[g] == expected(g)` with all passes, with none, and without the vectoriser. Returns
/// the last of these.
Outcome expect_results(const std::string& body, const Launch& launch,
                       const std::function<std::uint32_t(std::uint32_t)>& expected);

}  // namespace yoke::compiler

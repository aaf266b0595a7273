#pragma once

#include "tests/api/support.hpp"

/// Random kernels of scatters, gathers, atomics and strides, whose results do not depend on the
/// order of work-items. Memory is cut into zones, and a zone that one statement of a kernel writes
/// is touched by no other.
namespace yoke::api_test::irregular {

constexpr size_t items = 256;
constexpr size_t zone_bytes = items * 16;
constexpr size_t zones_in_pointer = 3;
constexpr size_t pointer_count = 3;
constexpr size_t memory_bytes = zone_bytes * zones_in_pointer * pointer_count;

/// Its arguments are `p0` to `p2`, a permutation of the items, and a value that some items match.
struct GeneratedKernel {
    /// What one item does to the three pointers' zones, laid end to end.
    using Statement =
        std::function<void(cl_uchar* memory, const Words& order, cl_uint wanted, size_t item)>;

    std::string name;
    std::string source;
    std::vector<Statement> statements;
};

/// With `shares_pointer`, the three arguments will all be one buffer that holds every zone.
GeneratedKernel generate_kernel(const std::string& name, bool shares_pointer, std::mt19937& random);

}  // namespace yoke::api_test::irregular

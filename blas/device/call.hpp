#pragma once

// One operation as cl_yoke_variants describes it, in storage of its own. See docs/variants.md.

#include <yoke/variants.h>

#include <list>
#include <vector>

#include "blas/device/kernel_source.hpp"
#include "blas/device/precision.hpp"

namespace yoke::blas {

using Triple = std::array<Index, 3>;

struct Argument {
    static Argument tiles() { return {CL_ARGUMENT_TILES_YOKE}; }
    static Argument operand(cl_uint index) { return {CL_ARGUMENT_OPERAND_YOKE, index}; }
    static Argument scratch(cl_uint index) { return {CL_ARGUMENT_SCRATCH_YOKE, index}; }

    template <class Plain>
    static Argument value(const Plain& plain) {
        return {CL_ARGUMENT_VALUE_YOKE, 0, {reinterpret_cast<const char*>(&plain), sizeof plain}};
    }

    /// A `long`, or a vector of them.
    static Argument longs(std::integral auto... numbers) {
        return value(std::array{static_cast<cl_long>(numbers)...});
    }

    /// A `Real2`.
    static Argument scalar(Scalar x, Precision precision) {
        return is_double(precision) ? value(x) : value(std::complex<float>(x));
    }

    cl_uint kind = CL_ARGUMENT_VALUE_YOKE;
    cl_uint index = 0;
    std::string bytes;
};

inline constexpr cl_group_count_yoke one_group{CL_NO_AXIS_YOKE, 1, 1};

/// A group for every `block` indices, along an axis whose tiles have `tile_size` of them.
inline cl_group_count_yoke groups_along(cl_uint axis, Index tile_size = 1, Index block = 1) {
    return {axis, static_cast<cl_ulong>(tile_size), static_cast<cl_ulong>(block)};
}

struct Step {
    Program program;
    const char* kernel;
    Triple local_size;
    std::array<cl_group_count_yoke, 3> groups;
    std::vector<Argument> arguments;
    Index only_tile = 0;
};

struct Variant {
    std::uint64_t members = 0;
    std::vector<Step> steps;
    std::vector<cl_scratch_yoke> scratch;
    /// These keep a launch within every driver's limits.
    Triple max_tiles{1 << 14, 1 << 7, 1 << 12};
};

struct Call {
    /// Returns it as an argument. A null buffer is for a parameter that the kernel will not use.
    Argument add_operand(const char* name, cl_mem buffer, bool is_written, Index float_bytes) {
        operands.push_back({name, is_written, static_cast<cl_uint>(float_bytes)});
        buffers.push_back(buffer);
        return Argument::operand(buffers.size() - 1);
    }

    const char* name;
    Triple tiles{1, 1, 1};
    Index work = 1;
    std::vector<cl_operand_yoke> operands;
    std::vector<cl_mem> buffers;
    std::vector<cl_access_yoke> accesses;
    std::list<std::vector<cl_ulong>> bounds;  ///< What the accesses point to.
    std::vector<Variant> variants;
    /// If not empty, how many tiles of axis 0 each member takes. Those at the end may be left out.
    std::vector<cl_ulong> partition;
};

}  // namespace yoke::blas

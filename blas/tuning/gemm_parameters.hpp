#pragma once

#include "blas/device/member.hpp"
#include "blas/device/precision.hpp"

namespace yoke::blas {

/// Of a product whose result has contiguous columns.
struct GemmShape {
    Index rows = 1;
    Index columns = 1;
    Index depth = 1;
    Index batch = 1;

    bool operator==(const GemmShape&) const = default;
};

/// One way to multiply. Sizes count real numbers, and the kernels explain them.
struct GemmParameters {
    enum class Method { cpu, direct, packed, hopper };
    static constexpr std::array<std::string_view, 4> method_names{"cpu", "direct", "packed",
                                                                  "hopper"};

    Method method = Method::direct;
    bool uses_tensor_cores = false;
    Index rows = 0;
    Index columns = 0;
    Index depth = 0;
    Index item_rows = 0;
    Index item_columns = 0;
    Index stages = 2;      ///< Of the packed methods.
    Index registers = 0;   ///< A limit for NVIDIA's compiler, or 0.
    Index slices = 1;      ///< Of the depth, for the direct method.
    Index panel_rows = 0;  ///< Of the CPU's method.

    bool operator==(const GemmParameters&) const = default;

    /// Those that multiply, in a group of a tiled method.
    Index threads() const {
        return rows / item_rows * (columns / item_columns) * (uses_tensor_cores ? 32 : 1);
    }

    /// Of a stage of a factor that has `extent` rows in it.
    Index stage_bytes(Index extent, Precision precision) const {
        if (uses_tensor_cores) return extent * depth * stored_real_bytes(precision);
        return (extent * real_bytes(precision) + 16) * depth;
    }

    /// Whether the kernels give right results with these, within the member's limits.
    bool suits(const Member& member, Precision precision) const;

    std::string describe() const;
};

/// The sizes that HopperKernels.cmake builds with, for half and for both kinds of double.
constexpr GemmParameters hopper_parameters(Precision precision) {
    constexpr auto hopper = GemmParameters::Method::hopper;
    return precision == Precision::f16 ? GemmParameters{hopper, true, 256, 128, 64, 256, 16, 4}
                                       : GemmParameters{hopper, true, 128, 128, 16, 64, 32, 6};
}

}  // namespace yoke::blas

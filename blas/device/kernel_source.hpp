#pragma once

#include <initializer_list>

#include "blas/device/member.hpp"

namespace yoke::blas {

/// The files of blas/kernels, in the order in which a program has them.
enum class File : unsigned {
    numbers,
    views,
    map_vectors,
    reduce,
    rotations,
    map_matrices,
    convolution,
    solve_leaf,
    solve_blocks,
    product,
    gemv,
    factor,
    gemm_cpu,
    core_fma,
    core_mma_double,
    core_mma_half,
    gemm_tile,
    gemm_stages,
    gemm_direct,
    gemm_pack,
    gemm_packed,
    hopper_half_ptx,
    hopper_double_ptx,
    hopper_complex_ptx,
};

/// A program for one member and precision.
class Program {
public:
    /// It also has numbers.cl and views.cl. `is_structured` and `has_unit_steps` are the latter's.
    Program(const Member& member, Precision precision, std::initializer_list<File> files,
            bool is_structured = false, bool has_unit_steps = false);

    /// For other libraries: numbers.cl, and then a text that lasts as long as the process.
    Program(const Member& member, Precision precision, const char* text);

    static Program hopper_gemm(Precision precision);

    bool operator==(const Program&) const = default;

    Program& define(std::string_view name, Index value = 1);
    Program& define(std::string_view name, std::string_view text);
    /// Only for NVIDIA's compiler.
    Program& limit_registers(Index count);

    const std::string& text() const;
    const std::string& options() const { return options_; }
    /// As in <yoke/variants.h>.
    cl_uint language() const { return language_; }

    /// Equal only for equal programs.
    std::string key() const;

private:
    Program() = default;

    std::uint32_t files_ = 0;  ///< A bit for each.
    const char* own_text_ = nullptr;
    cl_uint language_ = 0;
    std::string options_;
};

}  // namespace yoke::blas

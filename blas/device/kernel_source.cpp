#include "blas/device/kernel_source.hpp"

#include <yoke/variants.h>

#include <charconv>
#include <map>
#include <mutex>

#include "blas/device/precision.hpp"

namespace yoke::blas {
namespace {

// In the order of `File`.
// clang-format off
constexpr const char* texts[] = {
#include "numbers.cl.inc"
    ,
#include "views.cl.inc"
    ,
#include "map_vectors.cl.inc"
    ,
#include "reduce.cl.inc"
    ,
#include "rotations.cl.inc"
    ,
#include "map_matrices.cl.inc"
    ,
#include "convolution.cl.inc"
    ,
#include "solve_leaf.cl.inc"
    ,
#include "solve_blocks.cl.inc"
    ,
#include "product.cl.inc"
    ,
#include "gemv.cl.inc"
    ,
#include "factor.cl.inc"
    ,
#include "gemm_cpu.cl.inc"
    ,
#include "core_fma.cl.inc"
    ,
#include "core_mma_double.cl.inc"
    ,
#include "core_mma_half.cl.inc"
    ,
#include "gemm_tile.cl.inc"
    ,
#include "gemm_stages.cl.inc"
    ,
#include "gemm_direct.cl.inc"
    ,
#include "gemm_pack.cl.inc"
    ,
#include "gemm_packed.cl.inc"
    ,
#include "gemm_hopper_half.ptx.inc"
    ,
#include "gemm_hopper_double.ptx.inc"
    ,
#include "gemm_hopper_complex.ptx.inc"
};
// clang-format on

std::uint32_t bit_of(File file) {
    return 1U << static_cast<unsigned>(file);
}

}  // namespace

Program::Program(const Member& member, Precision precision, std::initializer_list<File> files,
                 bool is_structured, bool has_unit_steps)
    : files_(bit_of(File::numbers) | bit_of(File::views)),
      // A GPU's driver can take the source as it is, which saves a pass through Yoke's compiler.
      language_(member.nvidia > 0 ? CL_LANGUAGE_DRIVER_SOURCE_YOKE : CL_LANGUAGE_PORTABLE_YOKE) {
    for (const File file : files) files_ |= bit_of(file);
    options_.reserve(320);
    // Some drivers print their warnings on the program's own output.
    options_ = "-w";
    define("HALF", precision == Precision::f16).define("DOUBLE", is_double(precision));
    define("COMPLEX", is_complex(precision)).define("NVIDIA", member.nvidia);
    define("STRUCTURED", is_structured).define("UNIT_STEPS", has_unit_steps);
}

Program::Program(const Member& member, Precision precision, const char* text)
    : Program(member, precision, std::initializer_list<File>{}) {
    files_ = bit_of(File::numbers);
    own_text_ = text;
}

std::string Program::key() const {
    return std::to_string(own_text_ ? reinterpret_cast<std::uintptr_t>(own_text_) : files_) +
           options_;
}

Program Program::hopper_gemm(Precision precision) {
    Program program;
    program.files_ = bit_of(!is_double(precision)   ? File::hopper_half_ptx
                            : is_complex(precision) ? File::hopper_complex_ptx
                                                    : File::hopper_double_ptx);
    program.language_ = CL_LANGUAGE_DRIVER_BINARY_YOKE;
    return program;
}

Program& Program::define(std::string_view name, Index value) {
    std::array<char, 20> digits{};
    return define(name, {digits.data(),
                         std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr});
}

Program& Program::define(std::string_view name, std::string_view text) {
    options_.append(" -D").append(name).append("=").append(text);
    return *this;
}

Program& Program::limit_registers(Index count) {
    options_ += " -cl-nv-maxrregcount=" + std::to_string(count);
    return *this;
}

const std::string& Program::text() const {
    static auto& mutex = *new std::mutex;
    static auto& joined = *new std::map<std::pair<std::uint32_t, const char*>, std::string>;
    const std::scoped_lock lock(mutex);
    const auto [entry, is_new] = joined.try_emplace({files_, own_text_});
    for (std::size_t file = 0; is_new && file < std::size(texts); ++file) {
        if (files_ >> file & 1) entry->second += texts[file];
    }
    if (is_new && own_text_) entry->second += own_text_;
    return entry->second;
}

}  // namespace yoke::blas

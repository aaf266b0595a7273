#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace llvm {
class CallBase;
class Value;
}  // namespace llvm

namespace yoke::compiler {

/// A call of `read_image*`, `write_image*` or `get_image_*`, whose parameters have been checked.
struct ImageCall {
    std::string_view name;
    unsigned filtered_axes = 1;
    bool is_array = false;  ///< The coordinate after those picks a layer.
    llvm::Value* image = nullptr;
    llvm::Value* sampler = nullptr;     ///< Null unless it is a read with one.
    llvm::Value* coordinate = nullptr;  ///< Null for a query.
    llvm::Value* colour = nullptr;      ///< Null unless it is a write.

    unsigned axes() const { return filtered_axes + (is_array ? 1 : 0); }
    /// The axis whose size a lane of this query's result is, if it is one.
    std::optional<unsigned> axis_measured(unsigned lane) const;
};

/// Nothing for any other call, and for depth, multi-sample and mipmapped images.
std::optional<ImageCall> image_call_of(const llvm::CallBase& call);

/// The SamplerBits of a sampler that the program itself makes.
std::optional<std::uint32_t> sampler_constant(const llvm::Value& value);

/// A real coordinate that is a sum of integers and a constant, such as `x - dx + 0.5f`.
struct GridCoordinate {
    /// The sum is computed without rounding while no term is further than this from zero.
    static constexpr std::int32_t max_term = 1 << 17;

    /// A lane of an integer of up to 64 bits.
    struct Term {
        llvm::Value* source;
        unsigned lane;
        bool is_signed;
        bool is_subtracted;
    };
    std::vector<Term> terms;
    double offset = 0;
};

std::optional<GridCoordinate> grid_coordinate_of(llvm::Value& coordinate, unsigned lane);

}  // namespace yoke::compiler

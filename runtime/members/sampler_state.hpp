#pragma once

#include <CL/cl.h>

#include <cstring>
#include <span>

#include "compiler/summary/image.hpp"

namespace yoke::runtime {

/// A sampler in the API's terms, and its translation to and from a kernel argument's bits.
struct SamplerState {
    cl_bool is_normalised = CL_TRUE;
    cl_addressing_mode addressing = CL_ADDRESS_CLAMP;
    cl_filter_mode filter = CL_FILTER_NEAREST;

    // The API and the language list the addressing modes in one order.
    compiler::SamplerBits bits() const {
        using namespace compiler::sampler;
        return (is_normalised ? normalised : 0) | (addressing - CL_ADDRESS_NONE) << 1 |
               (filter == CL_FILTER_LINEAR ? filter_linear : filter_nearest);
    }

    static SamplerState from_bits(compiler::SamplerBits bits) {
        using namespace compiler::sampler;
        return {bits & normalised, CL_ADDRESS_NONE + ((bits & address_mask) >> 1),
                static_cast<cl_filter_mode>(bits & filter_linear ? CL_FILTER_LINEAR
                                                                 : CL_FILTER_NEAREST)};
    }
};

/// Of a sampler argument's value.
inline compiler::SamplerBits sampler_bits_of(std::span<const std::byte> value) {
    compiler::SamplerBits bits = 0;
    std::memcpy(&bits, value.data(), sizeof bits);
    return bits;
}

}  // namespace yoke::runtime

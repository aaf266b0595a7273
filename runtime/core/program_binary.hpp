#pragma once

#include <CL/cl.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/client/units.hpp"

namespace yoke::runtime {

/// What CL_PROGRAM_BINARIES holds: resolved source, which any set of members can build.
struct ProgramBinary {
    cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    std::vector<compiler::Unit> units;  ///< One, or in a library one or more.

    bool operator==(const ProgramBinary&) const = default;
};

std::string encode(const ProgramBinary& binary);

/// Nothing if the bytes are damaged, not Yoke's, or of a later format.
std::optional<ProgramBinary> decode_program_binary(std::string_view bytes);

}  // namespace yoke::runtime

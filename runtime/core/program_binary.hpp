#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace yoke::runtime {

/// What CL_PROGRAM_BINARIES holds: the resolved source, which any set of members can build.
struct ProgramBinary {
    std::string source;
    std::string options;

    bool operator==(const ProgramBinary&) const = default;
};

std::string encode(const ProgramBinary& binary);

/// Nothing if the bytes are damaged, not Yoke's, or of a later format.
std::optional<ProgramBinary> decode_program_binary(std::string_view bytes);

}  // namespace yoke::runtime

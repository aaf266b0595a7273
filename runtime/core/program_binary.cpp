#include "runtime/core/program_binary.hpp"

#include <fmt/core.h>
#include <xxhash.h>

namespace yoke::runtime {
namespace {

// Format 1: this line, the XXH3 hash of the rest as a line of 16 hexadecimal digits, the options,
// a zero byte, and the source.
constexpr std::string_view banner = "Yoke program 1\n";
constexpr std::size_t checksum_bytes = 17;

std::string checksum_of(std::string_view body) {
    return fmt::format("{:016x}\n", XXH3_64bits(body.data(), body.size()));
}

}  // namespace

std::string encode(const ProgramBinary& binary) {
    const std::string body = binary.options + '\0' + binary.source;
    return std::string(banner) + checksum_of(body) + body;
}

std::optional<ProgramBinary> decode_program_binary(std::string_view bytes) {
    if (!bytes.starts_with(banner) || bytes.size() < banner.size() + checksum_bytes) return {};
    const std::string_view body = bytes.substr(banner.size() + checksum_bytes);
    const std::size_t options_end = body.find('\0');
    if (bytes.substr(banner.size(), checksum_bytes) != checksum_of(body) ||
        options_end == body.npos) {
        return {};
    }
    return ProgramBinary{std::string(body.substr(options_end + 1)),
                         std::string(body.substr(0, options_end))};
}

}  // namespace yoke::runtime

#include "runtime/core/program_binary.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <charconv>

namespace yoke::runtime {
namespace {

using compiler::Unit;

// A binary is one of these lines, the XXH3 hash of the rest as a line of 16 hexadecimal digits, and
// a body. docs/development.md gives the bodies.
constexpr std::pair<cl_program_binary_type, std::string_view> banners[] = {
    {CL_PROGRAM_BINARY_TYPE_EXECUTABLE, "Yoke program 1\n"},
    {CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, "Yoke object 1\n"},
    {CL_PROGRAM_BINARY_TYPE_LIBRARY, "Yoke library 1\n"},
};
constexpr std::size_t checksum_bytes = 17;

std::string checksum_of(std::string_view body) {
    return fmt::format("{:016x}\n", XXH3_64bits(body.data(), body.size()));
}

std::string body_of(const ProgramBinary& binary) {
    if (binary.type != CL_PROGRAM_BINARY_TYPE_LIBRARY) {
        return binary.units[0].options + '\0' + binary.units[0].source;
    }
    std::string body;
    for (const Unit& unit : binary.units) {
        body += std::to_string(unit.source.size()) + (unit.takes_link_options ? '+' : '-') +
                unit.options + '\0' + unit.source;
    }
    return body;
}

/// Empty if the body is malformed.
std::vector<Unit> only_unit(std::string_view body) {
    const std::size_t end = body.find('\0');
    if (end == body.npos) return {};
    return {{std::string(body.substr(end + 1)), std::string(body.substr(0, end))}};
}

/// Empty if the body is malformed.
std::vector<Unit> library_units(std::string_view body) {
    std::vector<Unit> units;
    while (!body.empty()) {
        std::size_t size = 0;
        const auto [sign, error] = std::from_chars(body.data(), body.data() + body.size(), size);
        body.remove_prefix(sign - body.data());
        const std::size_t end = body.find('\0');
        if (error != std::errc() || end == body.npos || size >= body.size() - end ||
            (body[0] != '+' && body[0] != '-')) {
            return {};
        }
        units.push_back({std::string(body.substr(end + 1, size)),
                         std::string(body.substr(1, end - 1)), body[0] == '+'});
        body.remove_prefix(end + 1 + size);
    }
    return units;
}

}  // namespace

std::string encode(const ProgramBinary& binary) {
    const auto has_type = [&](const auto& banner) { return banner.first == binary.type; };
    const std::string body = body_of(binary);
    return std::string(std::ranges::find_if(banners, has_type)->second) + checksum_of(body) + body;
}

std::optional<ProgramBinary> decode_program_binary(std::string_view bytes) {
    for (const auto& [type, banner] : banners) {
        if (!bytes.starts_with(banner) || bytes.size() < banner.size() + checksum_bytes) continue;
        const std::string_view body = bytes.substr(banner.size() + checksum_bytes);
        if (bytes.substr(banner.size(), checksum_bytes) != checksum_of(body)) break;
        ProgramBinary binary{
            type, type == CL_PROGRAM_BINARY_TYPE_LIBRARY ? library_units(body) : only_unit(body)};
        if (!binary.units.empty()) return binary;
    }
    return std::nullopt;
}

}  // namespace yoke::runtime

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace yoke::compiler {

/// The 128-bit xxHash of `bytes`, as 32 hexadecimal digits.
std::string content_hash(std::string_view bytes);

/// What a path held at one moment.
struct FileSnapshot {
    enum class Kind : std::uint8_t {
        absent,
        folder,
        file,
        refused,  ///< Unreadable, too large, or a device or pipe, which might never end.
    };
    Kind kind = Kind::absent;
    std::string contents;

    /// Equal for two snapshots that a reader cannot tell apart.
    std::string fingerprint() const;
};

FileSnapshot take_snapshot(const std::string& path, std::size_t max_bytes);

/// The same for a regular file that is open, and was seen to have that size.
FileSnapshot read_snapshot(int descriptor, std::size_t size);

}  // namespace yoke::compiler

#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace yoke::compiler {

/// Checksummed entries on disk, shared by any number of threads and processes. Every failure is a
/// miss, and so is a folder that someone else owns or may write to.
class CacheFolder {
public:
    /// An empty `root` turns it off. Entries of another `format` are misses.
    CacheFolder(std::filesystem::path root, std::string_view format, std::uint64_t capacity_bytes);

    /// `key` is a content hash.
    std::optional<std::string> find(const std::string& key, std::size_t max_bytes) const;

    /// Replaces the entry atomically, and drops the oldest ones to stay within the capacity.
    void store(const std::string& key, std::string_view body) const;

private:
    std::filesystem::path entry_path(const std::string& key) const;
    std::string seal(const std::string& key, std::string_view body) const;

    std::filesystem::path root_;
    std::string format_;
    std::uint64_t capacity_bytes_;
};

}  // namespace yoke::compiler

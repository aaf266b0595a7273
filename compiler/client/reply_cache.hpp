#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "compiler/client/protocol.hpp"

namespace yoke::compiler {

/// The compiler's replies on disk, shared by any number of threads and processes. Every failure is
/// a miss, and so is a folder that someone else owns or may write to.
class ReplyCache {
public:
    static constexpr std::uint64_t default_capacity_bytes = std::uint64_t{1} << 30;

    /// An empty `folder` turns the cache off.
    explicit ReplyCache(const std::filesystem::path& folder,
                        std::uint64_t capacity_bytes = default_capacity_bytes);

    /// The reply stored under `key`, a content hash, if it is intact and its dependencies hold.
    std::optional<Reply> find(const std::string& key) const;

    /// Replaces the entry atomically, and drops the oldest ones to stay within the capacity.
    void store(const std::string& key, const Reply& reply) const;

private:
    std::filesystem::path entry_path(const std::string& key) const;

    std::filesystem::path root_;
    std::uint64_t capacity_bytes_;
};

}  // namespace yoke::compiler

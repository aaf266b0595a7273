#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "compiler/client/cache_folder.hpp"
#include "compiler/client/protocol.hpp"

namespace yoke::compiler {

/// The compiler's replies on disk.
class ReplyCache {
public:
    static constexpr std::uint64_t default_capacity_bytes = std::uint64_t{1} << 30;

    /// An empty `folder` turns the cache off.
    explicit ReplyCache(const std::filesystem::path& folder,
                        std::uint64_t capacity_bytes = default_capacity_bytes);

    /// The reply stored under `key`, a content hash, if it is intact and its dependencies hold.
    std::optional<Reply> find(const std::string& key) const;

    void store(const std::string& key, const Reply& reply) const;

private:
    CacheFolder folder_;
};

}  // namespace yoke::compiler

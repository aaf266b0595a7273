#pragma once

#include <optional>
#include <string>

#include "compiler/client/cache_folder.hpp"
#include "compiler/client/protocol.hpp"

namespace yoke::compiler {

/// The compiler's replies on disk.
class ReplyCache {
public:
    explicit ReplyCache(const Cache& cache) : folder_(cache, compiler_section, protocol_argument) {}

    /// The reply stored under `key`, a content hash, if it is intact and its dependencies hold.
    std::optional<Reply> find(const std::string& key) const;

    void store(const std::string& key, const Reply& reply) const;

private:
    CacheFolder folder_;
};

}  // namespace yoke::compiler

#include "compiler/client/reply_cache.hpp"

#include <algorithm>

#include "compiler/client/file_snapshot.hpp"

namespace yoke::compiler {
namespace {

bool still_holds(const Dependency& dependency) {
    return take_snapshot(dependency.path, max_source_bytes).fingerprint() == dependency.fingerprint;
}

}  // namespace

std::optional<Reply> ReplyCache::find(const std::string& key) const {
    const std::optional<std::string> body = folder_.find(key);
    std::optional<Reply> reply = body ? wire::decode<Reply>(*body) : std::nullopt;
    if (!reply || !std::ranges::all_of(reply->dependencies, still_holds)) return std::nullopt;
    return reply;
}

void ReplyCache::store(const std::string& key, const Reply& reply) const {
    folder_.store(key, wire::encode(reply));
}

}  // namespace yoke::compiler

// What the layers of reading and writing pass bytes through.

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

namespace yoke::sparse::market {

/// Small enough to stay in the cache from one layer to the next.
inline constexpr std::size_t chunk_bytes = std::size_t{64} << 10;

class Source {
public:
    Source() = default;
    Source(const Source&) = delete;
    Source& operator=(const Source&) = delete;
    virtual ~Source() = default;

    /// The next bytes, valid until the next call, and empty at the end. Throws `Fault`.
    virtual std::string_view read() = 0;

    /// A bound on all the bytes together, if one is known.
    virtual std::optional<std::int64_t> most_bytes() const = 0;
};

/// Takes all the bytes or throws `Fault`.
using Sink = std::function<void(std::string_view)>;

}  // namespace yoke::sparse::market

#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace yoke::scheduler {

/// A member's place in the list of members in use.
enum class MemberId : std::uint8_t {};

inline constexpr std::size_t max_members = 64;

constexpr std::size_t index_of(MemberId member) {
    return static_cast<std::size_t>(member);
}

/// A place that can hold a buffer's bytes: one of these two, or a member's private memory.
enum class MemoryId : std::uint8_t {
    zeros = max_members,  ///< Holds the bytes that nobody has written, at no cost.
    host,
};

constexpr MemoryId private_memory_of(MemberId member) {
    return static_cast<MemoryId>(member);
}

class MemorySet {
public:
    constexpr explicit MemorySet(MemoryId only) { word_of(only) = bit(only); }

    constexpr bool contains(MemoryId memory) const {
        return ((memory < MemoryId::zeros ? members_ : others_) & bit(memory)) != 0;
    }

    constexpr MemorySet with(MemoryId memory) const {
        MemorySet larger = *this;
        larger.word_of(memory) |= bit(memory);
        return larger;
    }

    constexpr MemorySet without(MemoryId memory) const {
        MemorySet smaller = *this;
        smaller.word_of(memory) &= ~bit(memory);
        return smaller;
    }

    /// The holder that is cheapest to read from: zeros, else the host, else the first member's.
    constexpr MemoryId nearest() const {
        if (contains(MemoryId::zeros)) return MemoryId::zeros;
        if (contains(MemoryId::host)) return MemoryId::host;
        return static_cast<MemoryId>(std::countr_zero(members_));
    }

    constexpr bool operator==(const MemorySet&) const = default;

private:
    static constexpr std::uint64_t bit(MemoryId memory) {
        return std::uint64_t{1} << (static_cast<unsigned>(memory) % max_members);
    }
    constexpr std::uint64_t& word_of(MemoryId memory) {
        return memory < MemoryId::zeros ? members_ : others_;
    }

    std::uint64_t members_ = 0;
    std::uint64_t others_ = 0;
};

}  // namespace yoke::scheduler

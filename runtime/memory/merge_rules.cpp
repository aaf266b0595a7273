#include "runtime/memory/merge_rules.hpp"

#include <algorithm>
#include <cstring>
#include <functional>

namespace yoke::runtime {
namespace {

using scheduler::MergeRule;

template <class Word>
Word load(const std::byte* from) {
    Word word;
    std::memcpy(&word, from, sizeof word);
    return word;
}

/// Replaces each whole word by `next(word, offset)`, and returns where they end.
template <class Word>
std::size_t update_words(std::span<std::byte> bytes, auto next) {
    const std::size_t end = bytes.size() / sizeof(Word) * sizeof(Word);
    for (std::size_t at = 0; at < end; at += sizeof(Word)) {
        const Word word = next(load<Word>(bytes.data() + at), at);
        std::memcpy(bytes.data() + at, &word, sizeof word);
    }
    return end;
}

template <class Word>
std::size_t take_words(std::span<std::byte> ours, const std::byte* theirs,
                       const std::byte* pristine) {
    return update_words<Word>(ours, [=](Word word, std::size_t at) {
        const Word other = load<Word>(theirs + at);
        return other != load<Word>(pristine + at) ? other : word;
    });
}

/// Calls `use(operation, identity)`. The identity has the type to compute in.
template <class Unsigned>
void with_operation(MergeRule rule, auto&& use) {
    using Signed = std::make_signed_t<Unsigned>;
    constexpr Unsigned ones = std::numeric_limits<Unsigned>::max();
    switch (rule) {
        case MergeRule::signed_min:
            return use(std::ranges::min, std::numeric_limits<Signed>::max());
        case MergeRule::signed_max:
            return use(std::ranges::max, std::numeric_limits<Signed>::min());
        case MergeRule::unsigned_min: return use(std::ranges::min, ones);
        case MergeRule::unsigned_max: return use(std::ranges::max, Unsigned{0});
        case MergeRule::bit_and: return use(std::bit_and{}, ones);
        case MergeRule::bit_or: return use(std::bit_or{}, Unsigned{0});
        case MergeRule::bit_xor: return use(std::bit_xor{}, Unsigned{0});
        default: return use(std::plus{}, Unsigned{0});
    }
}

void with_operation(MergeRule rule, std::uint64_t width_bytes, auto&& use) {
    if (width_bytes == sizeof(std::uint32_t)) return with_operation<std::uint32_t>(rule, use);
    with_operation<std::uint64_t>(rule, use);
}

}  // namespace

void take_changes(std::span<std::byte> ours, const std::byte* theirs, const std::byte* pristine,
                  std::uint64_t cell_bytes) {
    std::size_t at = 0;
    switch (cell_bytes) {
        case 1: at = take_words<std::uint8_t>(ours, theirs, pristine); break;
        case 2: at = take_words<std::uint16_t>(ours, theirs, pristine); break;
        case 4: at = take_words<std::uint32_t>(ours, theirs, pristine); break;
        case 8: at = take_words<std::uint64_t>(ours, theirs, pristine); break;
        default: break;
    }
    for (; at < ours.size(); at += cell_bytes) {
        const std::size_t size = std::min(cell_bytes, ours.size() - at);
        if (std::memcmp(theirs + at, pristine + at, size) != 0) {
            std::memcpy(ours.data() + at, theirs + at, size);
        }
    }
}

bool have_collided(std::span<const std::byte* const> copies, std::span<const std::byte> pristine,
                   std::uint64_t cell_bytes) {
    for (std::size_t at = 0; at < pristine.size(); at += cell_bytes) {
        const auto cell = pristine.subspan(at, std::min(cell_bytes, pristine.size() - at));
        const auto has_changed = [&](const std::byte* copy) {
            return std::memcmp(copy + at, cell.data(), cell.size()) != 0;
        };
        if (std::ranges::count_if(copies, has_changed) > 1) return true;
    }
    return false;
}

std::vector<std::byte> identity_of(MergeRule rule, std::uint64_t width_bytes) {
    std::vector<std::byte> bytes(width_bytes);
    with_operation(rule, width_bytes, [&](const auto&, auto identity) {
        std::memcpy(bytes.data(), &identity, sizeof identity);
    });
    return bytes;
}

void combine(std::span<std::byte> ours, const std::byte* theirs, MergeRule rule,
             std::uint64_t width_bytes) {
    with_operation(rule, width_bytes, [&]<class Word>(const auto& operation, Word) {
        update_words<Word>(ours, [&](Word word, std::size_t at) -> Word {
            return operation(word, load<Word>(theirs + at));
        });
    });
}

}  // namespace yoke::runtime

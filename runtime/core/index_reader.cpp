#include "runtime/core/index_reader.hpp"

#include <cstring>

#include "runtime/core/launch_form.hpp"
#include "runtime/memory/excerpt.hpp"
#include "runtime/support/host_copier.hpp"

namespace yoke::runtime {
namespace {

using compiler::IndexBounds;

template <class Integer>
IndexBounds bounds_of(std::span<const std::byte> bytes) {
    constexpr std::size_t piece_count = 64;
    const std::size_t count = bytes.size() / sizeof(Integer);
    std::array<Integer, piece_count> lows{};
    std::array<Integer, piece_count> highs{};
    for_each_on_host(piece_count, bytes.size(), [&](std::size_t piece) {
        Integer low = std::numeric_limits<Integer>::max();
        Integer high = std::numeric_limits<Integer>::min();
        for (std::size_t i = count * piece / piece_count; i < count * (piece + 1) / piece_count;
             ++i) {
            Integer value;
            std::memcpy(&value, bytes.data() + i * sizeof value, sizeof value);
            low = std::min(low, value);
            high = std::max(high, value);
        }
        lows[piece] = low;
        highs[piece] = high;
    });
    return {static_cast<std::uint64_t>(std::ranges::min(lows)),
            static_cast<std::uint64_t>(std::ranges::max(highs))};
}

template <class Signed>
IndexBounds bounds_of(std::span<const std::byte> bytes, bool is_signed) {
    return is_signed ? bounds_of<Signed>(bytes) : bounds_of<std::make_unsigned_t<Signed>>(bytes);
}

bool may_write(const Launch& launch, const Buffer& buffer) {
    for (std::size_t index = 0; index < launch.arguments.list.size(); ++index) {
        const Buffer* other = launch.arguments.list[index].buffer.get();
        if (other && launch.code->may_write_through(index) && may_overlap(*other, buffer))
            return true;
    }
    return false;
}

}  // namespace

compiler::IndexReader index_reader(const Launch& launch, Execution& execution) {
    return [&](const compiler::IndexQuery& query) -> std::optional<IndexBounds> {
        const Buffer* buffer = launch.arguments.list[query.argument].buffer.get();
        if (!buffer || query.end_bytes > buffer->size_bytes() ||
            query.end_bytes < query.begin_bytes + query.width_bytes || may_write(launch, *buffer)) {
            return std::nullopt;
        }
        const std::uint64_t base = buffer->range().begin;
        const scheduler::Range range{base + query.begin_bytes, base + query.end_bytes};
        settle_on_host(buffer->storage(), scheduler::Region(range), execution);
        const std::span<const std::byte> bytes(buffer->storage().host_copy() + range.begin,
                                               range.size());
        switch (query.width_bytes) {
            case 1: return bounds_of<std::int8_t>(bytes, query.is_signed);
            case 2: return bounds_of<std::int16_t>(bytes, query.is_signed);
            case 4: return bounds_of<std::int32_t>(bytes, query.is_signed);
            case 8: return bounds_of<std::int64_t>(bytes, query.is_signed);
            default: return std::nullopt;
        }
    };
}

}  // namespace yoke::runtime

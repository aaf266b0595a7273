#include "compiler/client/windows.hpp"

namespace yoke::compiler {
namespace {

__extension__ using Wide = unsigned __int128;

/// A pitched argument's made-up addresses have room for this many bytes.
constexpr std::uint64_t max_end_bytes = std::uint64_t{1} << 46;
constexpr std::uint64_t factor_limit = std::uint64_t{1} << 32;

std::uint64_t spare_offset(const PitchedWindow& window) {
    const std::uint64_t packed = window.rows * window.width_bytes;
    return (packed + max_access_alignment - 1) / max_access_alignment * max_access_alignment;
}

/// Divides by the pitch with one product of 32-bit factors, which every member has, in vectors too.
/// Its quotient is never too small. It may be too large, so long as that happens only in the gaps.
struct Reciprocal {
    Reciprocal(std::uint64_t pitch, std::uint64_t span) {
        while ((span >> shift_before) + 1 >= factor_limit) ++shift_before;
        for (;; --shift_after) {
            const Wide rounded = ((Wide{1} << (shift_before + shift_after)) + pitch - 1) / pitch;
            factor = static_cast<std::uint64_t>(rounded);
            if (rounded < factor_limit) break;
        }
    }

    /// The excess grows with the offset, so the last byte decides for all.
    bool is_exact_up_to(std::uint64_t last_byte, std::uint64_t rows) const {
        const Wide rounded_up = last_byte + (std::uint64_t{1} << shift_before);
        return rounded_up * factor < Wide{rows} << (shift_before + shift_after);
    }

    std::uint64_t shift_before = 0;
    std::uint64_t factor = 0;
    std::uint64_t shift_after = 63;
};

}  // namespace

std::uint64_t PitchedWindow::allocation_bytes() const {
    return spare_offset(*this) + max_access_alignment;
}

WindowArgument WindowArgument::linear(std::uint64_t origin, std::uint64_t argument_offset) {
    WindowArgument argument;
    argument.words_[0] = argument_offset - origin;
    return argument;
}

std::optional<WindowArgument> WindowArgument::pitched(const PitchedWindow& window,
                                                      std::uint64_t argument_offset) {
    const auto [origin, width, pitch, rows] = window;
    if (width == 0 || width >= pitch || rows == 0 || argument_offset > max_end_bytes ||
        Wide{rows} * pitch + origin > max_end_bytes) {
        return std::nullopt;
    }
    const std::uint64_t gap = pitch - width;
    const Reciprocal reciprocal(pitch, rows * pitch);
    if (!reciprocal.is_exact_up_to(rows * pitch - gap - 1, rows)) return std::nullopt;

    WindowArgument argument;
    argument.words_ = {origin, reciprocal.shift_before, reciprocal.factor, reciprocal.shift_after,
                       gap,    spare_offset(window),    argument_offset};
    argument.word_count_ = argument.words_.size();
    return argument;
}

}  // namespace yoke::compiler

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

/// Kernels that run on windows: allocations that hold only a part of a buffer.
namespace yoke::compiler {

/// The largest alignment of any OpenCL type.
constexpr std::uint64_t max_access_alignment = 128;

/// Which rewriting of a kernel is wanted.
struct WindowForm {
    /// Made from the split source, so that a ShareArgument follows the kernel's own arguments. Only
    /// for a kernel that `needs_share_argument`.
    bool takes_share = false;
    /// The `global` pointers that get pitched windows, in rising order. All other `global` and
    /// `constant` pointers get linear ones. Arguments in one allocation must be of one kind.
    std::vector<std::uint32_t> pitched_arguments;

    auto operator<=>(const WindowForm&) const = default;
};

/// One kernel, under its own name, to be built with the program's `member_options`. It takes its
/// own arguments, each buffer as its window's whole allocation; then the ShareArgument, if the form
/// has one; then a WindowArgument for each `global` or `constant` pointer, in their order.
struct WindowedKernel {
    std::string source;   ///< Empty if the kernel cannot take this form.
    std::string refusal;  ///< Why not.
    /// For each pitched argument, the largest alignment that an access through it counts on.
    std::vector<std::uint64_t> alignment_bytes;
};

/// `rows` pieces of a buffer, `pitch_bytes` apart there, that an allocation holds with no gaps.
///
/// Every access must lie within one piece. To keep accesses aligned, `origin` and
/// `pitch_bytes - width_bytes` must be multiples of the argument's `alignment_bytes`, for which
/// max_access_alignment always serves. The pitch and the width need not be.
struct PitchedWindow {
    std::uint64_t origin = 0;  ///< The offset in the buffer of the first piece.
    std::uint64_t width_bytes = 0;
    std::uint64_t pitch_bytes = 0;
    std::uint64_t rows = 0;

    /// The pieces, and after them some spare bytes. An access outside the window lands somewhere
    /// among these, so it never leaves the allocation.
    std::uint64_t allocation_bytes() const;
};

/// Tells a kernel where one argument's window lies. `argument_offset` is the byte of the buffer
/// that the application's argument points at: a sub-buffer's origin, or else zero.
class WindowArgument {
public:
    /// For an allocation whose first byte is the buffer's byte `origin`, a multiple of
    /// max_access_alignment. For a null pointer both offsets must be zero.
    static WindowArgument linear(std::uint64_t origin, std::uint64_t argument_offset);

    /// Nothing unless `0 < width_bytes < pitch_bytes` and `rows > 0`, or if the kernel could not
    /// tell the rows apart. It always can when the window ends below byte 2^46 of the buffer, and
    /// spans at most 2^28 times `pitch_bytes - width_bytes`. The pointer must not be null.
    static std::optional<WindowArgument> pitched(const PitchedWindow& window,
                                                 std::uint64_t argument_offset);

    /// The value for clSetKernelArg. It lives as long as this object.
    std::span<const std::byte> bytes() const {
        return std::as_bytes(std::span(words_.data(), word_count_));
    }

private:
    std::array<std::uint64_t, 8> words_{};  ///< rewrite/window_places.cl gives their meaning.
    std::size_t word_count_ = 1;
};

}  // namespace yoke::compiler

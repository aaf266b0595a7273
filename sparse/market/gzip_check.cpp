#include "sparse/market/gzip_check.hpp"

namespace yoke::sparse::market {
namespace {

// From RFC 1952.
constexpr std::string_view magic = "\x1f\x8b\x08";
constexpr std::size_t header_bytes = 10;
constexpr std::size_t trailer_bytes = 8;

std::string_view last(std::string_view bytes, std::size_t count) {
    return bytes.substr(bytes.size() - std::min(count, bytes.size()));
}

/// Compressed data passes for a header about once in 200 GB.
bool holds_header(std::string_view bytes) {
    for (auto at = bytes.find(magic); at != bytes.npos; at = bytes.find(magic, at + 1)) {
        if (bytes.size() - at < header_bytes) break;
        const auto flags = static_cast<unsigned char>(bytes[at + 3]);
        const auto effort = static_cast<unsigned char>(bytes[at + 8]);
        const auto system = static_cast<unsigned char>(bytes[at + 9]);
        if (flags < 32 && (effort == 0 || effort == 2 || effort == 4) &&
            (system < 20 || system == 255))
            return true;
    }
    return false;
}

}  // namespace

GzipCheck::GzipCheck()
    : packer_(
          [this](std::string_view bytes) {
              expected_trailer_ += last(bytes, trailer_bytes);
              expected_trailer_ = std::string(last(expected_trailer_, trailer_bytes));
          },
          0) {}

void GzipCheck::add_packed(std::string_view bytes) {
    if (bytes.empty()) return;
    // The reader looks for another header past the trailer, which may take it into the next chunk.
    window_.erase(0, window_.size() - last(window_, trailer_bytes + header_bytes).size());
    window_ += bytes;
    packed_bytes_ += std::ssize(bytes);
    // Without its first byte, the window never holds the file's own header.
    has_several_streams_ |= holds_header(std::string_view(window_).substr(1));
}

void GzipCheck::finish(std::int64_t end_offset) {
    packer_.finish();
    const auto unread_bytes = static_cast<std::size_t>(packed_bytes_ - end_offset);
    if (has_several_streams_) return;
    if (!last(window_, unread_bytes + trailer_bytes).starts_with(expected_trailer_))
        throw Fault("the gzip data is damaged: its checksum does not match");
}

}  // namespace yoke::sparse::market

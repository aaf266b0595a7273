#pragma once

#include <filesystem>
#include <vector>

#include "sparse/market/descriptor.hpp"
#include "sparse/market/gzip_check.hpp"

namespace yoke::sparse::market {

/// The contents of a file, unpacked if they are gzip. It never seeks, so a pipe will do.
class InputFile final : public Source {
public:
    explicit InputFile(const std::filesystem::path& path);

    /// What the next `read` will return. At the start it is long enough to tell the format by.
    std::string_view peek();
    std::string_view read() override;
    std::optional<std::int64_t> most_bytes() const override { return most_bytes_; }

private:
    void start_gzip();
    std::string_view read_file();
    std::string_view read_gzip();

    Descriptor file_;
    std::optional<std::int64_t> most_bytes_;
    std::vector<char> chunk_ = std::vector<char>(chunk_bytes);
    bool file_ended_ = false;
    std::optional<std::string_view> unread_chunk_;
    std::optional<std::string_view> peeked_;
    std::optional<GzipCheck> check_;
    std::optional<ArchiveHandle> gzip_;
};

/// The next bytes of the entry that a libarchive reader is at, or none at its end.
std::string_view read_block(ArchiveHandle& reader);

}  // namespace yoke::sparse::market

#pragma once

#include "sparse/market/archive_handle.hpp"
#include "sparse/market/stream.hpp"

namespace yoke::sparse::market {

bool starts_tar(std::string_view bytes);

/// Walks the files of a tar archive. As a source, it is the file that it is at.
class TarReader final : public Source {
public:
    /// `tar` must outlive it.
    explicit TarReader(Source& tar);

    /// Moves to the next regular file and returns its name. After the last, reads `tar` to its end
    /// so that damage there is noticed.
    std::optional<std::string> next_file();

    std::string_view read() override;
    std::optional<std::int64_t> most_bytes() const override { return size_bytes_; }

private:
    Source& tar_;
    std::int64_t size_bytes_ = 0;
    ArchiveHandle archive_{archive_read_new(), "the tar archive is cut short or damaged"};
};

}  // namespace yoke::sparse::market

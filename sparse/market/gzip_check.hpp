#pragma once

#include "sparse/market/packing.hpp"

namespace yoke::sparse::market {

/// Compares a gzip file's checksum and length with its text's. libarchive's reader skips both, so
/// a flipped bit would be read as another digit. Its writer computes them, and is borrowed here.
class GzipCheck {
public:
    GzipCheck();

    /// Each chunk of the file, in order.
    void add_packed(std::string_view bytes);
    /// Each chunk of the text, in order.
    void add_text(std::string_view bytes) { packer_.write(bytes); }
    /// Throws `Fault` on a mismatch. The gzip data ended at `end_offset` of the file. Several gzip
    /// streams in a row pass unchecked, since libarchive does not tell where they meet.
    void finish(std::int64_t end_offset);

private:
    std::string window_;  ///< The file's last chunk, and a little before it.
    std::int64_t packed_bytes_ = 0;
    bool has_several_streams_ = false;
    std::string expected_trailer_;
    Packer packer_;
};

}  // namespace yoke::sparse::market

#pragma once

#include "sparse/market/archive_handle.hpp"
#include "sparse/market/stream.hpp"

namespace yoke::sparse::market {

/// Compresses what it is given with gzip, and hands the result to a sink.
class Packer {
public:
    /// The text alone. `level` is gzip's, where 0 only stores.
    Packer(Sink sink, int level);
    /// A tar archive whose one file will be `size_bytes` long.
    Packer(Sink sink, int level, const std::string& name, std::int64_t size_bytes);
    Packer(const Packer&) = delete;
    Packer& operator=(const Packer&) = delete;
    ~Packer();

    void write(std::string_view bytes);
    /// Nothing more reaches the sink from a packer that is destroyed without this.
    void finish();

private:
    void start(int level, const std::string& name, std::int64_t size_bytes);

    Sink sink_;
    ArchiveHandle archive_{archive_write_new(), "cannot compress"};
};

}  // namespace yoke::sparse::market

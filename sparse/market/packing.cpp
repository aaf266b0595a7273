#include "sparse/market/packing.hpp"

#include <archive_entry.h>

#include <ctime>

namespace yoke::sparse::market {

Packer::Packer(Sink sink, int level) : sink_(std::move(sink)) {
    archive_.check(archive_write_set_format_raw(archive_.get()));
    start(level, "text", 0);
}

Packer::Packer(Sink sink, int level, const std::string& name, std::int64_t size_bytes)
    : sink_(std::move(sink)) {
    // GNU's format has room for long names and large files, and ignores the locale.
    archive_.check(archive_write_set_format_gnutar(archive_.get()));
    start(level, name, size_bytes);
}

Packer::~Packer() {
    // Freeing the archive completes it, which would make a failed file look whole.
    sink_ = nullptr;
}

void Packer::start(int level, const std::string& name, std::int64_t size_bytes) {
    const auto deliver = [](archive*, void* self, const void* data, std::size_t size) {
        Packer& packer = *static_cast<Packer*>(self);
        return packer.archive_.guarded([&] {
            // After a failure the bytes are dropped: libarchive leaks if it cannot close.
            if (Sink sink = std::exchange(packer.sink_, nullptr)) {
                sink({static_cast<const char*>(data), size});
                packer.sink_ = std::move(sink);
            }
            return size;
        });
    };
    archive* writer = archive_.get();
    archive_.check(archive_write_add_filter_gzip(writer));
    archive_.check(archive_write_set_filter_option(writer, "gzip", "compression-level",
                                                   std::to_string(level).c_str()));
    archive_.check(archive_write_set_bytes_per_block(writer, 0));  // No padding after the gzip.
    archive_.check(archive_write_open(writer, this, nullptr, deliver, nullptr));

    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    if (!entry) throw std::bad_alloc();
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    archive_entry_set_perm(entry.get(), 0644);
    archive_entry_set_mtime(entry.get(), std::time(nullptr), 0);
    archive_entry_set_size(entry.get(), size_bytes);
    archive_.check(archive_write_header(writer, entry.get()));
}

void Packer::write(std::string_view bytes) {
    if (!bytes.empty())
        archive_.check(archive_write_data(archive_.get(), bytes.data(), bytes.size()));
}

void Packer::finish() {
    archive_.check(archive_write_close(archive_.get()));
}

}  // namespace yoke::sparse::market

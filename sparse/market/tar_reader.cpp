#include "sparse/market/tar_reader.hpp"

#include <archive_entry.h>

#include "sparse/market/input_file.hpp"

namespace yoke::sparse::market {

bool starts_tar(std::string_view bytes) {
    constexpr std::size_t magic_offset = 257;
    // The padding of the name tells an archive from a comment that says "mustard".
    return bytes.size() > magic_offset && bytes.substr(magic_offset).starts_with("ustar") &&
           bytes.find('\0') < magic_offset;
}

TarReader::TarReader(Source& tar) : tar_(tar) {
    const auto supply = [](archive*, void* self, const void** data) {
        TarReader& reader = *static_cast<TarReader*>(self);
        return reader.archive_.guarded([&] {
            const std::string_view bytes = reader.tar_.read();
            *data = bytes.data();
            return bytes.size();
        });
    };
    archive_.check(archive_read_support_format_tar(archive_.get()));
    archive_.check(archive_read_open(archive_.get(), this, nullptr, supply, nullptr));
}

std::optional<std::string> TarReader::next_file() {
    archive_.check(ARCHIVE_OK);  // An archive that has failed cannot move on.
    archive_entry* entry = nullptr;
    while (archive_.check(archive_read_next_header(archive_.get(), &entry)) != ARCHIVE_EOF) {
        const char* name = archive_entry_pathname(entry);
        if (name == nullptr || archive_entry_filetype(entry) != AE_IFREG) continue;
        size_bytes_ = archive_entry_size(entry);
        return name;
    }
    while (!tar_.read().empty()) continue;
    return std::nullopt;
}

std::string_view TarReader::read() {
    return read_block(archive_);
}

}  // namespace yoke::sparse::market

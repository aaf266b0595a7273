#include "sparse/market/input_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>

namespace yoke::sparse::market {
namespace {

/// No deflate stream grows by more.
constexpr std::int64_t most_expansion = 1032;

}  // namespace

std::string_view read_block(ArchiveHandle& reader) {
    const void* data = nullptr;
    std::size_t size = 0;
    la_int64_t offset = 0;
    while (size == 0)
        if (reader.check(archive_read_data_block(reader.get(), &data, &size, &offset)) ==
            ARCHIVE_EOF)
            return {};
    return {static_cast<const char*>(data), size};
}

InputFile::InputFile(const std::filesystem::path& path)
    : file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (file_.get() < 0) throw system_fault("cannot open", errno);
    struct stat status {};
    if (::fstat(file_.get(), &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0)
        most_bytes_ = status.st_size;
    unread_chunk_ = read_file();
    if (unread_chunk_->starts_with("\x1f\x8b")) start_gzip();
}

void InputFile::start_gzip() {
    const auto supply = [](archive*, void* self, const void** data) {
        InputFile& file = *static_cast<InputFile*>(self);
        return file.gzip_->guarded([&] {
            const std::string_view bytes = file.read_file();
            if (file.check_) file.check_->add_packed(bytes);
            *data = bytes.data();
            return bytes.size();
        });
    };
    check_.emplace();
    gzip_.emplace(archive_read_new(), "the gzip data is cut short or damaged");
    archive* reader = gzip_->get();
    gzip_->check(archive_read_support_filter_gzip(reader));
    gzip_->check(archive_read_support_format_raw(reader));
    gzip_->check(archive_read_support_format_empty(reader));
    gzip_->check(archive_read_open(reader, this, nullptr, supply, nullptr));

    // The file itself counts as a filter.
    const int layers = archive_filter_count(reader) - 1;
    if (layers == 0) throw Fault("the gzip data is cut short or damaged");
    if (layers > 1) throw Fault("the file is compressed twice; unpack it once with gunzip");
    archive_entry* entry = nullptr;
    if (gzip_->check(archive_read_next_header(reader, &entry)) == ARCHIVE_EOF) check_.reset();
    if (most_bytes_) *most_bytes_ *= most_expansion;
}

std::string_view InputFile::peek() {
    if (!peeked_) peeked_ = read();
    return *peeked_;
}

std::string_view InputFile::read() {
    if (peeked_) return *std::exchange(peeked_, std::nullopt);
    return gzip_ ? read_gzip() : read_file();
}

std::string_view InputFile::read_file() {
    if (unread_chunk_) return *std::exchange(unread_chunk_, std::nullopt);
    std::size_t size = 0;
    // A pipe may deliver a few bytes at a time, which is too little to tell the format by.
    while (size < chunk_.size() && !file_ended_) {
        const ssize_t count = ::read(file_.get(), chunk_.data() + size, chunk_.size() - size);
        if (count < 0 && errno != EINTR) throw system_fault("cannot read", errno);
        if (count > 0) size += static_cast<std::size_t>(count);
        file_ended_ = count == 0;
    }
    return {chunk_.data(), size};
}

std::string_view InputFile::read_gzip() {
    if (!check_) return {};  // It goes when the text ends.
    const std::string_view text = read_block(*gzip_);
    check_->add_text(text);
    if (text.empty()) {
        check_->finish(archive_filter_bytes(gzip_->get(), -1));
        check_.reset();
    }
    return text;
}

}  // namespace yoke::sparse::market

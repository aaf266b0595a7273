#include "compiler/client/cache_folder.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "compiler/client/descriptor.hpp"
#include "compiler/client/file_snapshot.hpp"

namespace yoke::compiler {
namespace {

namespace fs = std::filesystem;

/// A key's first digit picks a subfolder, so that trimming lists only part of the cache.
constexpr std::uint64_t shard_count = 16;

bool is_private(const fs::path& folder) {
    struct stat status {};
    return stat(folder.c_str(), &status) == 0 && status.st_uid == geteuid() &&
           (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

void make_private_folders(const fs::path& folder) {
    fs::path prefix;
    for (const fs::path& part : folder) mkdir((prefix /= part).c_str(), S_IRWXU);
}

bool write_all(const Descriptor& file, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = write(file.get(), bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR) return false;
        if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
    }
    return true;
}

/// Removes the oldest files other than `keep` until the rest fit.
void trim(const fs::path& shard, std::uint64_t capacity_bytes, const fs::path& keep) {
    struct Entry {
        std::pair<time_t, long> written;
        std::uint64_t size_bytes;
        fs::path path;
    };
    std::vector<Entry> entries;
    std::uint64_t total_bytes = 0;
    std::error_code error;
    for (fs::directory_iterator file(shard, error), end; file != end; file.increment(error)) {
        struct stat status {};
        if (stat(file->path().c_str(), &status) != 0) continue;
        const auto size = static_cast<std::uint64_t>(status.st_size);
        total_bytes += size;
        entries.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, size, file->path()});
    }
    std::ranges::sort(entries, {}, &Entry::written);
    for (const Entry& entry : entries) {
        if (total_bytes <= capacity_bytes) break;
        if (entry.path != keep && fs::remove(entry.path, error)) total_bytes -= entry.size_bytes;
    }
}

}  // namespace

CacheFolder::CacheFolder(fs::path root, std::string_view format, std::uint64_t capacity_bytes)
    : root_(std::move(root)), format_(format), capacity_bytes_(capacity_bytes) {}

fs::path CacheFolder::entry_path(const std::string& key) const {
    return root_ / key.substr(0, 1) / key;
}

/// An entry's first line. It ties the rest to the format and to the entry's own name.
std::string CacheFolder::seal(const std::string& key, std::string_view body) const {
    return format_ + ' ' + key + ' ' + content_hash(body) + '\n';
}

std::optional<std::string> CacheFolder::find(const std::string& key, std::size_t max_bytes) const {
    if (!is_private(root_)) return std::nullopt;
    std::string entry = take_snapshot(entry_path(key), max_bytes).contents;
    const std::size_t body_start = entry.find('\n') + 1;
    if (!entry.starts_with(seal(key, std::string_view(entry).substr(body_start))))
        return std::nullopt;
    return std::move(entry.erase(0, body_start));
}

void CacheFolder::store(const std::string& key, std::string_view body) const {
    make_private_folders(root_);
    if (!is_private(root_)) return;
    const fs::path path = entry_path(key);
    mkdir(path.parent_path().c_str(), S_IRWXU);

    std::string draft = path.string() + ".XXXXXX";
    const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
    if (!file) return;
    // No fsync: the checksum exposes an entry that a power cut left incomplete.
    const bool written = write_all(file, seal(key, body)) && write_all(file, body);
    if (!written || std::rename(draft.c_str(), path.c_str()) != 0) unlink(draft.c_str());
    trim(path.parent_path(), capacity_bytes_ / shard_count, path);
}

}  // namespace yoke::compiler

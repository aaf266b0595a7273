#include "compiler/client/cache_folder.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <system_error>

#include "compiler/client/descriptor.hpp"
#include "compiler/client/file_snapshot.hpp"
#include "compiler/client/sealed_file.hpp"

namespace yoke::compiler {
namespace {

namespace fs = std::filesystem;
using File = CacheFolder::File;

/// A key's first digit picks a subfolder, so that trimming lists only part of the cache.
constexpr std::string_view shard_names = "0123456789abcdef";
constexpr std::size_t key_digits = 32;
/// Room for an entry's first line.
constexpr std::uint64_t seal_bytes = 128;
constexpr mode_t file_mode = S_IRUSR | S_IWUSR;
/// A draft this old was left by a writer that was killed. An entry this old is stamped on a hit.
constexpr std::int64_t stale_ns = std::chrono::nanoseconds(std::chrono::hours(1)).count();

std::int64_t now_ns() {
    return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::int64_t used_ns(const struct stat& status) {
    return status.st_mtim.tv_sec * std::int64_t{1'000'000'000} + status.st_mtim.tv_nsec;
}

/// Null if nobody else can change it.
const char* exposure_of(const struct stat& status) {
    if (status.st_uid != geteuid()) return "another user owns it; choose another YOKE_CACHE_DIR";
    if ((status.st_mode & (S_IWGRP | S_IWOTH)) == 0) return nullptr;
    return "others can write to it; run chmod go-w on it, and then yoke cache clear";
}

bool is_private_folder(const fs::path& folder) {
    struct stat status {};
    return stat(folder.c_str(), &status) == 0 && !exposure_of(status);
}

void make_private_folders(const fs::path& folder) {
    fs::path prefix;
    for (const fs::path& part : folder) mkdir((prefix /= part).c_str(), S_IRWXU);
}

/// A key, or a key and a draft's ending.
bool is_own_name(std::string_view name) {
    return std::min(name.find_first_not_of(shard_names), name.size()) == key_digits &&
           (name.size() == key_digits || name[key_digits] == '.');
}

void add_files(const fs::path& shard, std::vector<File>& files) {
    std::error_code error;
    for (fs::directory_iterator file(shard, error), end; file != end; file.increment(error)) {
        struct stat status {};
        if (is_own_name(file->path().filename().native()) &&
            lstat(file->path().c_str(), &status) == 0) {
            files.push_back({*file, static_cast<std::uint64_t>(status.st_size), used_ns(status)});
        }
    }
}

/// Removes abandoned drafts, and then the files longest unused, but not `keep`, until the rest fit.
void trim(const fs::path& shard, std::uint64_t capacity_bytes, const fs::path& keep) {
    std::vector<File> files;
    add_files(shard, files);
    std::uint64_t total_bytes = 0;
    for (File& file : files) {
        total_bytes += file.size_bytes;
        if (file.path.has_extension() && now_ns() - file.used_ns > stale_ns) file.used_ns = 0;
    }
    std::ranges::sort(files, {}, &File::used_ns);
    for (const File& file : files) {
        if (total_bytes <= capacity_bytes && file.used_ns > 0) break;
        if (file.path == keep) continue;
        unlink(file.path.c_str());  // It fails if another process was quicker.
        total_bytes -= file.size_bytes;
    }
}

}  // namespace

std::string cache_refusal(const Cache& cache) {
    if (cache.folder.empty() || cache.capacity_bytes == 0) return {};
    std::vector<fs::path> folders{cache.folder};
    for (const CacheSection& section : cache_sections)
        folders.push_back(cache.folder / section.name);
    for (const fs::path& folder : folders) {
        struct stat status {};
        if (stat(folder.c_str(), &status) != 0) continue;
        const char* cause = S_ISDIR(status.st_mode) ? exposure_of(status) : "it is not a folder";
        if (cause) return "the cache " + folder.string() + " is not used, since " + cause;
    }
    return {};
}

std::string cache_write_failure(const Cache& cache) {
    if (cache.folder.empty() || cache.capacity_bytes == 0) return {};
    make_private_folders(cache.folder);
    const fs::path trial = cache.folder / ("trial-" + std::to_string(getpid()));
    const int error = write_sealed(trial, "trial", {}, file_mode);
    if (error != 0) {
        return "nothing can be stored in the cache " + cache.folder.string() + ": " +
               std::generic_category().message(error);
    }
    unlink(trial.c_str());
    return {};
}

CacheFolder::CacheFolder(const Cache& cache, const CacheSection& section, std::string_view format)
    : root_(cache.folder),
      section_(cache.folder / section.name),
      format_(format),
      capacity_bytes_(cache.folder.empty() ? 0
                                           : cache.capacity_bytes / 32 * section.thirty_seconds) {}

fs::path CacheFolder::entry_path(const std::string& key) const {
    return section_ / key.substr(0, 1) / key;
}

bool CacheFolder::is_private() const {
    return is_private_folder(root_) && is_private_folder(section_);
}

std::optional<std::string> CacheFolder::find(const std::string& key) const {
    if (capacity_bytes_ == 0 || !is_private()) return std::nullopt;
    // The file is judged once it is open, so that nobody can swap it in between.
    const Descriptor file(
        open(entry_path(key).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW));
    struct stat status {};
    if (!file || fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode) ||
        exposure_of(status) ||
        static_cast<std::uint64_t>(status.st_size) > capacity_bytes_ / shard_names.size()) {
        return std::nullopt;
    }
    if (now_ns() - used_ns(status) > stale_ns) futimens(file.get(), nullptr);
    return unsealed(read_snapshot(file.get(), status.st_size).contents, format_ + ' ' + key);
}

void CacheFolder::store(const std::string& key, std::string_view body) const {
    const std::uint64_t shard_bytes = capacity_bytes_ / shard_names.size();
    if (body.size() + seal_bytes > shard_bytes) return;
    make_private_folders(root_);
    if (is_private_folder(root_)) mkdir(section_.c_str(), S_IRWXU);
    if (!is_private()) return;
    const fs::path path = entry_path(key);
    const fs::path shard = path.parent_path();
    mkdir(shard.c_str(), S_IRWXU);
    if (!is_private_folder(shard)) return;
    write_sealed(path, format_ + ' ' + key, body, file_mode);
    trim(shard, shard_bytes, path);
}

std::vector<File> CacheFolder::files() const {
    std::vector<File> files;
    if (root_.empty()) return files;
    for (const char name : shard_names) add_files(section_ / std::string(1, name), files);
    return files;
}

}  // namespace yoke::compiler

#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::compiler {

/// The whole cache. An empty folder or no capacity turns it off.
struct Cache {
    static constexpr std::uint64_t default_capacity_bytes = std::uint64_t{1} << 30;

    std::filesystem::path folder;
    std::uint64_t capacity_bytes = default_capacity_bytes;
};

/// One subfolder of the cache. Each has a fixed part of the capacity, so that large entries of one
/// kind do not push out small ones of another.
struct CacheSection {
    const char* name;
    const char* contents;
    unsigned thirty_seconds;
};

inline constexpr CacheSection compiler_section{"compiler", "programs, summaries and CPU code", 22};
inline constexpr CacheSection binaries_section{"binaries", "drivers' builds", 8};
inline constexpr CacheSection history_section{"auto", "what auto has learnt", 1};
inline constexpr CacheSection verdicts_section{"drivers", "verdicts on drivers", 1};
inline constexpr CacheSection cache_sections[] = {compiler_section, binaries_section,
                                                  history_section, verdicts_section};

/// Why some or all of the cache is not used, and how to mend that. Empty if it is private, or has
/// not been made yet.
std::string cache_refusal(const Cache& cache);

/// Why nothing more can be stored, found by trying. Empty if something can.
std::string cache_write_failure(const Cache& cache);

/// A section's checksummed entries, shared by any number of threads and processes. Every failure is
/// a miss, and so is a folder or file that someone else owns or may write to.
class CacheFolder {
public:
    struct File {
        std::filesystem::path path;
        std::uint64_t size_bytes = 0;
        std::int64_t used_ns = 0;
    };

    /// Entries of another `format` are misses.
    CacheFolder(const Cache& cache, const CacheSection& section, std::string_view format = {});

    /// `key` is a content hash.
    std::optional<std::string> find(const std::string& key) const;

    /// Replaces the entry atomically, and drops those longest unused to stay within the capacity.
    /// An entry above a sixteenth of the capacity is not kept.
    void store(const std::string& key, std::string_view body) const;

    /// Entries and drafts, of any format. No other file in the folder is ever listed or removed.
    std::vector<File> files() const;

    std::uint64_t capacity_bytes() const { return capacity_bytes_; }

private:
    std::filesystem::path entry_path(const std::string& key) const;
    bool is_private() const;

    std::filesystem::path root_;
    std::filesystem::path section_;
    std::string format_;
    std::uint64_t capacity_bytes_;
};

}  // namespace yoke::compiler

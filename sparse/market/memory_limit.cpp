#include "sparse/market/memory_limit.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <limits>
#include <string>

namespace yoke::sparse::market {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();

/// A file that is absent or says "max" sets no limit.
std::int64_t limit_in(const fs::path& file) {
    std::string text;
    std::getline(std::ifstream(file), text);
    std::int64_t bytes = unlimited;
    std::from_chars(text.data(), text.data() + text.size(), bytes);
    return bytes;
}

/// A group is bound by each of its ancestors too.
std::int64_t group_limit(fs::path folder, const fs::path& group, const char* file) {
    std::int64_t bytes = limit_in(folder / file);
    for (const fs::path& part : group.relative_path()) {
        folder /= part;
        bytes = std::min(bytes, limit_in(folder / file));
    }
    return bytes;
}

std::int64_t control_group_limit(const fs::path& root) {
    const fs::path mount = root / "sys/fs/cgroup";
    std::int64_t bytes = unlimited;
    std::ifstream groups(root / "proc/self/cgroup");
    // A line is "number:controllers:group", and version 2 names no controllers.
    for (std::string line; std::getline(groups, line);) {
        const std::size_t start = line.find(':') + 1;
        const std::size_t end = line.find(':', start);
        if (end == line.npos) continue;
        const std::string controllers = line.substr(start, end - start);
        const fs::path group = line.substr(end + 1);
        if (controllers.empty()) bytes = std::min(bytes, group_limit(mount, group, "memory.max"));
        if (controllers.find("memory") != controllers.npos)
            bytes = std::min(bytes, group_limit(mount / "memory", group, "memory.limit_in_bytes"));
    }
    return bytes;
}

}  // namespace

std::int64_t memory_limit_bytes(const fs::path& root) {
    std::int64_t bytes = control_group_limit(root);
    if (const std::int64_t pages = ::sysconf(_SC_PHYS_PAGES); pages > 0)
        bytes = std::min(bytes, pages * ::sysconf(_SC_PAGESIZE));
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA})
        if (rlimit limit{}; ::getrlimit(resource, &limit) == 0)
            bytes = static_cast<std::int64_t>(std::min(static_cast<rlim_t>(bytes), limit.rlim_cur));
    return bytes;
}

}  // namespace yoke::sparse::market

#include "runtime/members/drivers/library_identity.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <vector>

namespace yoke::runtime {
namespace {

namespace fs = std::filesystem;

/// The program's run path, LD_LIBRARY_PATH and the system's folders.
std::vector<fs::path> search_folders() {
    void* program = dlopen(nullptr, RTLD_LAZY);
    Dl_serinfo sizes{};
    if (!program || dlinfo(program, RTLD_DI_SERINFOSIZE, &sizes) != 0) return {};
    std::vector<Dl_serinfo> room(sizes.dls_size / sizeof sizes + 1, sizes);
    if (dlinfo(program, RTLD_DI_SERINFO, room.data()) != 0) return {};
    std::vector<fs::path> folders;
    const Dl_serpath* entry = room.data()->dls_serpath;
    for (unsigned left = sizes.dls_cnt; left > 0; --left) folders.emplace_back(entry++->dls_name);
    return folders;
}

}  // namespace

fs::path locate_library(const std::string& library) {
    const bool is_path = library.find('/') != library.npos;
    for (const fs::path& folder : is_path ? std::vector<fs::path>(1) : search_folders()) {
        if (access((folder / library).c_str(), F_OK) == 0) return folder / library;
    }
    return {};
}

std::string library_identity(const std::string& library) {
    const fs::path file = locate_library(library);
    struct stat status {};
    // Installing a library where only the index finds it rewrites the index.
    stat(file.empty() ? "/etc/ld.so.cache" : file.c_str(), &status);
    return fmt::format("{} {} {} {}.{}", library, status.st_ino, status.st_size,
                       status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

}  // namespace yoke::runtime

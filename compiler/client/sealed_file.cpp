#include "compiler/client/sealed_file.hpp"

#include <sys/resource.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "compiler/client/descriptor.hpp"
#include "compiler/client/file_snapshot.hpp"

namespace yoke::compiler {
namespace {

std::string seal_of(const std::string& label, std::string_view body) {
    return label + ' ' + content_hash(body) + '\n';
}

bool write_all(const Descriptor& file, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = write(file.get(), bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR) return false;
        if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
    }
    return true;
}

/// Writing past `ulimit -f` would end the application with a signal.
bool is_allowed_size(std::size_t size_bytes) {
    rlimit limit{};
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || size_bytes <= limit.rlim_cur;
}

}  // namespace

int write_sealed(const std::filesystem::path& path, const std::string& label, std::string_view body,
                 mode_t mode) {
    const std::string seal = seal_of(label, body);
    if (!is_allowed_size(seal.size() + body.size())) return EFBIG;
    std::string draft = path.string() + std::string(draft_mark) + "XXXXXX";
    const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
    if (!file) return errno;
    fchmod(file.get(), mode);
    // No fsync: the seal exposes a file that a power cut left incomplete.
    if (write_all(file, seal) && write_all(file, body) &&
        std::rename(draft.c_str(), path.c_str()) == 0) {
        return 0;
    }
    const int error = errno;
    unlink(draft.c_str());
    return error;
}

std::optional<std::string> unsealed(std::string contents, const std::string& label) {
    const std::size_t body_start = contents.find('\n') + 1;
    if (!contents.starts_with(seal_of(label, std::string_view(contents).substr(body_start))))
        return std::nullopt;
    return std::move(contents.erase(0, body_start));
}

}  // namespace yoke::compiler

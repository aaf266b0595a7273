#include "sparse/market/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <tuple>

#include "sparse/market/fault.hpp"

namespace yoke::sparse::market {
namespace {

namespace fs = std::filesystem;

/// The kernel's limit.
constexpr int most_links = 40;

bool names_descriptor(const fs::path& path) {
    std::error_code absent;
    return fs::is_symlink(path, absent) &&
           fs::equivalent(path.parent_path(), "/proc/self/fd", absent);
}

/// Stops at a descriptor's link. The last link may point to a file that does not exist yet.
fs::path follow_links(fs::path path) {
    for (int count = 0; count < most_links; ++count) {
        std::error_code no_link;
        const fs::path next = fs::read_symlink(path, no_link);
        if (no_link || names_descriptor(path)) return path;
        path = path.parent_path() / next;
    }
    throw system_fault("cannot write", ELOOP);
}

void require(bool succeeded) {
    if (!succeeded) throw system_fault("cannot write", errno);
}

}  // namespace

OutputFile::OutputFile(const fs::path& path) : target_(follow_links(path)) {
    struct stat old {};
    if (names_descriptor(target_)) {
        // Opening it again would lose the position of a redirected standard output.
        file_.reset(::fcntl(std::stoi(target_.filename()), F_DUPFD_CLOEXEC, 0));
    } else if (::stat(path.c_str(), &old) != 0) {
        require(errno == ENOENT);
        open_draft();
    } else if (!S_ISREG(old.st_mode)) {
        file_.reset(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    } else {
        // Renaming would get around a file's write protection.
        require(::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0);
        open_draft();
        // Not every user or file system may set these, and the matrix is good without them.
        std::ignore = ::fchown(file_.get(), old.st_uid, old.st_gid);
        ::fchmod(file_.get(), old.st_mode & 0777);
    }
    require(file_.get() >= 0);
}

OutputFile::~OutputFile() {
    if (!draft_.empty()) ::unlink(draft_.c_str());
}

void OutputFile::open_draft() {
    static std::atomic<unsigned> serial = 0;
    while (file_.get() < 0) {
        draft_ = target_.parent_path() /
                 (".yoke-" + std::to_string(::getpid()) + "-" + std::to_string(serial++) + ".tmp");
        // Unlike mkstemp, this lets the umask decide who may read it.
        file_.reset(::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
        if (file_.get() < 0 && errno != EEXIST)
            throw system_fault("cannot create a file in its folder", errno);
    }
}

void OutputFile::write(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = ::write(file_.get(), bytes.data(), bytes.size());
        require(count >= 0 || errno == EINTR);
        if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
    }
}

void OutputFile::commit() {
    // Some file systems report a full disk only now.
    if (!draft_.empty()) require(::fsync(file_.get()) == 0 || errno == EINVAL);
    require(::close(file_.release()) == 0);
    if (!draft_.empty()) require(std::rename(draft_.c_str(), target_.c_str()) == 0);
    draft_.clear();
}

}  // namespace yoke::sparse::market

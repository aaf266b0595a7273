#include "compiler/client/file_snapshot.hpp"

#include <sys/stat.h>
#include <xxhash.h>

#include <cerrno>

#include "compiler/client/descriptor.hpp"

namespace yoke::compiler {

std::string content_hash(std::string_view bytes) {
    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, XXH3_128bits(bytes.data(), bytes.size()));
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text;
    for (const unsigned char byte : hash.digest) text += {digits[byte / 16], digits[byte % 16]};
    return text;
}

std::string FileSnapshot::fingerprint() const {
    return kind == Kind::file ? content_hash(contents) : std::to_string(static_cast<int>(kind));
}

FileSnapshot take_snapshot(const std::string& path, std::size_t max_bytes) {
    using Kind = FileSnapshot::Kind;
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) return {Kind::absent};
    if (S_ISDIR(status.st_mode)) return {Kind::folder};
    const auto size = static_cast<std::size_t>(status.st_size);
    if (!S_ISREG(status.st_mode) || size > max_bytes) return {Kind::refused};

    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    return file ? read_snapshot(file.get(), size) : FileSnapshot{Kind::refused};
}

FileSnapshot read_snapshot(int descriptor, std::size_t size) {
    using Kind = FileSnapshot::Kind;
    std::string contents(size, '\0');
    for (std::size_t done = 0; done < contents.size();) {
        const ssize_t count = read(descriptor, &contents[done], size - done);
        if (count < 0 && errno != EINTR) return {Kind::refused};
        if (count == 0) contents.resize(done);
        if (count > 0) done += static_cast<std::size_t>(count);
    }
    return {Kind::file, std::move(contents)};
}

}  // namespace yoke::compiler

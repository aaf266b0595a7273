#pragma once

#include <string>
#include <string_view>

namespace yoke::cli {

/// A file that is checked before long work and written after it. Until then it stays as it was.
/// Both steps throw std::runtime_error with a message that names `flag` and the cause.
class OutputFile {
public:
    OutputFile(std::string path, const char* flag);
    void write(std::string_view text) const;

private:
    [[noreturn]] void fail() const;

    std::string path_;
    const char* flag_;
};

}  // namespace yoke::cli

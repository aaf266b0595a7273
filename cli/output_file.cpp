#include "cli/output_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>

namespace yoke::cli {

OutputFile::OutputFile(std::string path, const char* flag) : path_(std::move(path)), flag_(flag) {
    std::error_code ignored;
    const std::filesystem::file_status before = std::filesystem::symlink_status(path_, ignored);
    if (is_fifo(before)) return;  // Closing it would end its reader's input.
    if (!std::ofstream(path_, std::ios::app)) fail();
    if (!exists(before)) unlink(path_.c_str());
}

void OutputFile::write(std::string_view text) const {
    std::ofstream file(path_, std::ios::binary);
    if (!(file << text << std::flush)) fail();
}

void OutputFile::fail() const {
    throw std::runtime_error(
        fmt::format("{}: cannot write {}: {}", flag_, path_, std::strerror(errno)));
}

}  // namespace yoke::cli

#pragma once

#include <filesystem>
#include <string_view>

#include "sparse/market/descriptor.hpp"

namespace yoke::sparse::market {

/// A regular file is written beside its place and renamed by `commit`, so that a failure leaves
/// what was there. Links are followed. Pipes, devices and open descriptors such as /dev/stdout are
/// written directly. Everything throws `Fault`.
class OutputFile {
public:
    explicit OutputFile(const std::filesystem::path& path);
    ~OutputFile();

    void write(std::string_view bytes);
    void commit();

private:
    void open_draft();

    std::filesystem::path target_;
    std::filesystem::path draft_;  ///< Empty when there is none to remove.
    Descriptor file_;
};

}  // namespace yoke::sparse::market

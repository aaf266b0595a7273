#pragma once

#include <filesystem>
#include <optional>

#include "compiler/client/protocol.hpp"

namespace yoke::compiler {

/// The compiler's answers, carried to a machine that has no compiler. An answer holds for any
/// device that agrees on the extensions and features that the program mentions.
class SummaryFolder {
public:
    explicit SummaryFolder(std::filesystem::path folder) : folder_(std::move(folder)) {}

    /// Nothing if it is missing or damaged, is for another device, or an included file that is here
    /// has changed.
    std::optional<std::string> find(const Request& request) const;

    /// Throws std::system_error.
    void store(const Request& request, const Reply& reply) const;

private:
    std::filesystem::path folder_;
};

}  // namespace yoke::compiler

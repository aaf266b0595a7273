#pragma once

#include <array>
#include <csignal>
#include <set>
#include <string>

namespace yoke::runtime {

/// The application's signal handlers at one moment. Some drivers install their own as soon as they
/// are asked for their devices, even if none is then used.
class SignalHandlers {
public:
    SignalHandlers();

    /// Puts back those that a library loaded since has taken. Other threads' changes stay.
    void restore() const;

private:
    std::array<struct sigaction, 32> actions_{};  ///< By number, for the standard signals.
    std::set<std::string> libraries_;
};

}  // namespace yoke::runtime

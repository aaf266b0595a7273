#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "compiler/client/descriptor.hpp"

namespace yoke::compiler {

/// One of Yoke's own programs, started from the application's process, with a socket as its
/// standard input. Assumes nothing about the application's signal handling or descriptors, and
/// changes neither.
class Child {
public:
    /// `arguments[0]` is the program's path. Throws std::system_error.
    Child(std::vector<std::string> arguments, std::vector<std::string> environment);
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    /// Kills one that has not been reaped.
    ~Child();

    int socket() const { return socket_->get(); }
    bool is_running() const;

    /// Waits for it and says how it ended, which is unknown if the application reaped it first.
    std::string reap();

    /// The start of what it printed.
    std::string printed() const;

private:
    std::optional<Descriptor> socket_;
    Descriptor printed_;
    pid_t id_ = 0;
};

}  // namespace yoke::compiler

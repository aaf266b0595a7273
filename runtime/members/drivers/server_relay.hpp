#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <optional>
#include <string>

#include "compiler/client/descriptor.hpp"

namespace yoke::runtime {

/// Passes PoCL's two connections on to a `pocld`, byte for byte, so that PoCL never sees one end.
/// If it did, it could die of SIGPIPE, use up the process's descriptors in trying again, or succeed
/// and write to memory that its failed commands no longer own.
class ServerRelay {
public:
    /// Listens at 127.0.0.1, for one connection on each port. Throws std::system_error.
    ServerRelay(std::string host, unsigned port, std::function<void()> on_loss);

    /// Call it once. Its threads never end, so from then on neither may the relay.
    void start();

    unsigned local_port() const { return local_port_; }

    /// No more bytes pass.
    bool is_cut() const { return is_cut_; }

    /// A second later, when PoCL has used up what had passed, and waits for good.
    bool is_lost() const { return is_lost_; }

private:
    struct Connection {
        std::optional<compiler::Descriptor> listener;
        std::optional<compiler::Descriptor> client;
        std::optional<compiler::Descriptor> server;
    };

    void serve(Connection& connection, unsigned port);
    void pass_on(int from, int to);
    void cut();

    std::string host_;
    unsigned port_;
    std::function<void()> on_loss_;
    unsigned local_port_ = 0;
    std::array<Connection, 2> connections_;
    std::atomic<bool> is_cut_{false};
    std::atomic<bool> is_lost_{false};
};

}  // namespace yoke::runtime

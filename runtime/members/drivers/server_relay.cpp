#include "runtime/members/drivers/server_relay.hpp"

#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cerrno>
#include <memory>
#include <system_error>
#include <thread>
#include <vector>

namespace yoke::runtime {
namespace {

using compiler::Descriptor;

/// How long a server's machine may be silent. A long kernel does not keep it from answering TCP.
constexpr int patience_ms = 15'000;
constexpr std::size_t chunk_bytes = 256 << 10;

void set_option(int socket, int level, int name, int value) {
    setsockopt(socket, level, name, &value, sizeof value);
}

/// Returns the port, or zero if it is taken. Port zero is any free one.
unsigned listen_at(std::optional<Descriptor>& listener, unsigned port) {
    const int own = listener.emplace(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)).get();
    sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    const bool listens = bind(own, generic, size) == 0 && listen(own, 1) == 0 &&
                         getsockname(own, generic, &size) == 0;
    return listens ? ntohs(address.sin_port) : 0;
}

bool connect_to(std::optional<Descriptor>& server, const std::string& host, unsigned port) {
    const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &found) != 0) return false;
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> list(found, freeaddrinfo);
    for (const addrinfo* each = found; each; each = each->ai_next) {
        const int own =
            server.emplace(socket(each->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0)).get();
        set_option(own, IPPROTO_TCP, TCP_NODELAY, 1);
        set_option(own, SOL_SOCKET, SO_KEEPALIVE, 1);
        set_option(own, IPPROTO_TCP, TCP_KEEPIDLE, 1);
        set_option(own, IPPROTO_TCP, TCP_KEEPINTVL, 1);
        set_option(own, IPPROTO_TCP, TCP_USER_TIMEOUT, patience_ms);
        if (connect(own, each->ai_addr, each->ai_addrlen) == 0) return true;
    }
    return false;
}

bool send_all(int socket, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (count < 0) return false;
        bytes.remove_prefix(static_cast<std::size_t>(count));
    }
    return true;
}

}  // namespace

ServerRelay::ServerRelay(std::string host, unsigned port, std::function<void()> on_loss)
    : host_(std::move(host)), port_(port), on_loss_(std::move(on_loss)) {
    for (int attempt = 0; attempt < 100; ++attempt) {
        local_port_ = listen_at(connections_[0].listener, 0);
        if (local_port_ > 0 && listen_at(connections_[1].listener, local_port_ + 1) > local_port_)
            return;
    }
    throw std::system_error(errno, std::generic_category(), "cannot listen at 127.0.0.1");
}

void ServerRelay::start() {
    for (unsigned index = 0; index < connections_.size(); ++index)
        std::thread([this, index] { serve(connections_[index], port_ + index); }).detach();
}

void ServerRelay::serve(Connection& connection, unsigned port) {
    auto& [listener, client, server] = connection;
    client.emplace(accept4(listener->get(), nullptr, nullptr, SOCK_CLOEXEC));
    listener.reset();
    if (!*client || !connect_to(server, host_, port)) return cut();
    const int near = client->get();
    const int far = server->get();
    set_option(near, IPPROTO_TCP, TCP_NODELAY, 1);
    std::thread([this, near, far] { pass_on(far, near); }).detach();
    pass_on(near, far);
}

/// After the cut it goes on reading, since PoCL gives up on a socket that stays full.
void ServerRelay::pass_on(int from, int to) {
    std::vector<char> chunk(chunk_bytes);
    for (ssize_t count = 0; (count = recv(from, chunk.data(), chunk.size(), 0)) > 0;) {
        // The peer may hold its next small message back until this one is acknowledged.
        set_option(from, IPPROTO_TCP, TCP_QUICKACK, 1);
        if (!is_cut_ && !send_all(to, {chunk.data(), static_cast<std::size_t>(count)})) cut();
    }
    cut();
}

void ServerRelay::cut() {
    if (is_cut_.exchange(true)) return;
    // In steps, so that time spent stopped does not count.
    for (int step = 0; step < 20; ++step)
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    is_lost_ = true;
    on_loss_();
}

}  // namespace yoke::runtime

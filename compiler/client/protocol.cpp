#include "compiler/client/protocol.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>

namespace yoke::compiler {
namespace {

constexpr std::uint64_t max_frame_bytes = 16 * max_source_bytes;
constexpr int liveness_interval_ms = 200;

/// Calls `step(done)`, a send or receive that does not block, until `size` bytes have passed.
bool transfer(pollfd ready, std::size_t size, const PeerIsAlive& peer_is_alive, const auto& step) {
    bool alive = true;
    for (std::size_t done = 0; done < size;) {
        const ssize_t count = step(done);
        if (count > 0) {
            done += static_cast<std::size_t>(count);
            continue;
        }
        if (count == 0 || (errno != EAGAIN && errno != EINTR) || !alive) return false;
        // A peer found dead gets one more step: it may have written just before it went.
        if (poll(&ready, 1, liveness_interval_ms) <= 0) alive = peer_is_alive();
    }
    return true;
}

bool send_all(int socket, std::string_view bytes, const PeerIsAlive& peer_is_alive) {
    return transfer({socket, POLLOUT, 0}, bytes.size(), peer_is_alive, [&](std::size_t done) {
        return send(socket, &bytes[done], bytes.size() - done, MSG_NOSIGNAL | MSG_DONTWAIT);
    });
}

bool fill(int socket, std::string& bytes, const PeerIsAlive& peer_is_alive) {
    return transfer({socket, POLLIN, 0}, bytes.size(), peer_is_alive, [&](std::size_t done) {
        return recv(socket, &bytes[done], bytes.size() - done, MSG_DONTWAIT);
    });
}

}  // namespace

bool send_frame(int socket, std::string_view bytes, const PeerIsAlive& peer_is_alive) {
    return send_all(socket, wire::encode(bytes.size()), peer_is_alive) &&
           send_all(socket, bytes, peer_is_alive);
}

std::optional<std::string> receive_frame(int socket, const PeerIsAlive& peer_is_alive) {
    std::string header(sizeof(std::uint64_t), '\0');
    if (!fill(socket, header, peer_is_alive)) return std::nullopt;
    const auto size = wire::decode<std::uint64_t>(header);
    if (!size || *size > max_frame_bytes) return std::nullopt;
    std::string bytes(*size, '\0');
    if (!fill(socket, bytes, peer_is_alive)) return std::nullopt;
    return bytes;
}

}  // namespace yoke::compiler

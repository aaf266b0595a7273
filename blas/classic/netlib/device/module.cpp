// The device module's one entry. Calls take turns, since each fills the device and its memory.

#include <cerrno>
#include <cfenv>
#include <chrono>
#include <cstdio>
#include <mutex>

#include "blas/classic/netlib/device/routines.hpp"

namespace yoke::blas::netlib {
namespace {

/// It has no destructor to run, since the program may call the BLAS while it exits.
struct Device {
    std::timed_mutex turn;
    std::optional<Connection> connection;
    bool has_tried_to_connect = false;
    bool has_warned = false;
};

constinit Device device;

/// Drivers raise floating-point exceptions, which programs trap or, like NumPy, report.
class KeptEnvironment {
public:
    KeptEnvironment() { std::feholdexcept(&floating_point_); }
    KeptEnvironment(const KeptEnvironment&) = delete;
    ~KeptEnvironment() {
        std::fesetenv(&floating_point_);
        errno = errno_;
    }

private:
    int errno_ = errno;
    std::fenv_t floating_point_{};
};

Outcome failure(const char* symbol, const char* reason) {
    if (!std::exchange(device.has_warned, true)) {
        std::fprintf(stderr, "yoke: %s: %s; calls that fail go to the program's own BLAS\n", symbol,
                     reason);
    }
    return Outcome::failed;
}

Outcome run_in_turn(HostCall& call, const char* symbol) {
    try {
        if (!std::exchange(device.has_tried_to_connect, true)) device.connection = connect();
        if (!device.connection) return Outcome::failed;
        run_on(*device.connection, call);
        return Outcome::done;
    } catch (const Error& error) {
        return failure(symbol, error.reason.c_str());
    } catch (const std::exception& error) {
        return failure(symbol, error.what());
    }
}

}  // namespace

extern "C" YOKE_BLAS_API Outcome yoke_netlib_offload(HostCall& call, const char* symbol,
                                                     double patience_s) noexcept {
    const KeptEnvironment kept;
    std::unique_lock turn(device.turn, std::defer_lock);
    if (patience_s < 0) {
        turn.lock();
    } else if (!turn.try_lock_for(std::chrono::duration<double>(patience_s))) {
        return Outcome::busy;
    }
    return run_in_turn(call, symbol);
}

}  // namespace yoke::blas::netlib

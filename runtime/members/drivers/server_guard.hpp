#pragma once

#include <functional>
#include <span>

#include "runtime/members/drivers/server_relay.hpp"
#include "runtime/members/vendor_api.hpp"

/// PoCL-Remote waits for ever for a server that has gone. Here that becomes an error.
namespace yoke::runtime {

/// Starts a relay that lasts as long as the process, and returns the server's number. Throws
/// std::runtime_error. Only one thread may add servers.
std::size_t add_guarded_server(const std::string& host, unsigned port);

const ServerRelay& relay_of(std::size_t server);

/// Runs `work` on another thread and waits for it. If one of the servers is lost, it returns false
/// and leaves that thread where it is stuck.
bool run_unless_lost(std::span<const std::size_t> servers, const std::function<void()>& work);

/// Once the server is lost, the functions return CL_DEVICE_NOT_AVAILABLE, even those under way, and
/// outstanding event callbacks are given that status. All servers must have the same driver.
void guard_functions(VendorApi& api, std::size_t server);

}  // namespace yoke::runtime

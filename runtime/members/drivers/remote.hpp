#pragma once

#include <span>

#include "runtime/members/drivers/probe.hpp"
#include "runtime/members/vendor_driver.hpp"
#include "runtime/support/member_list.hpp"

/// Devices on other machines, through PoCL-Remote. PoCL reads its servers from the environment
/// once, and has no device at all if one of them fails. So each is tried in a probe first.
namespace yoke::runtime {

/// PoCL's library, with its remote driver. Empty if none of the libraries is.
std::string find_remote_client(std::span<const std::string> libraries);

/// Two releases of PoCL in one process crash, since their parts share names. This removes and
/// returns every PoCL other than `kept`, or than the first if that is empty.
std::vector<std::string> remove_rival_pocls(std::vector<std::string>& libraries,
                                            const std::string& kept);

struct ServerSurvey {
    std::string server;  ///< As HOST:PORT.
    std::string host;
    unsigned port = 0;
    std::vector<std::string> addresses;  ///< Of the devices that answered, as HOST:PORT/INDEX.
    std::string problem;                 ///< Why there are none.
};

/// One for each server that the requests name.
std::vector<ServerSurvey> survey_servers(std::span<const MemberRequest> requests,
                                         const std::string& client, const Prober& prober);

/// What makes the client see those devices and no other.
Variables remote_variables(std::span<const std::string> addresses);

/// Opens the client, with the servers' devices and its own CPU device. The environment is changed
/// for as long as that takes. A server that cannot be guarded gets a problem instead.
VendorDriver open_remote_client(const std::string& client, std::span<ServerSurvey> surveys);

}  // namespace yoke::runtime

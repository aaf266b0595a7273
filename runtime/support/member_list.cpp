#include "runtime/support/member_list.hpp"

#include <fmt/core.h>

#include <charconv>
#include <climits>
#include <stdexcept>

#include "runtime/support/quantity.hpp"
#include "runtime/support/text.hpp"
#include "scheduler/ids.hpp"

namespace yoke::runtime {
namespace {

double parse_real(std::string_view text, double least, double most, std::string_view wanted) {
    double value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc{} || end != text.end() || !(value >= least && value <= most)) {
        throw std::invalid_argument(fmt::format("'{}' is not {}", text, wanted));
    }
    return value;
}

unsigned parse_count(std::string_view text, unsigned least, unsigned most,
                     std::string_view wanted) {
    if (const auto count = read_count(text, least, most)) return *count;
    throw std::invalid_argument(fmt::format("'{}' is not {}", text, wanted));
}

std::uint64_t parse_size(std::string_view key, std::string_view text) {
    if (const auto size = read_size(text, 0x1p14)) return *size;
    throw std::invalid_argument(
        fmt::format("'{}' is not a size for {}=; give bytes, or a number and K, M, G or T, "
                    "from 16K to 1024T",
                    text, key));
}

std::string parse_host(std::string_view text) {
    constexpr std::size_t longest_name = 253;
    if (text.empty() || text.size() > longest_name ||
        text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_") != text.npos) {
        throw std::invalid_argument(
            fmt::format("'{}' is not a host; give a name or an IPv4 address", text));
    }
    return std::string(text);
}

void apply_key(MemberRequest& request, std::string_view option) {
    const std::size_t equals = option.find('=');
    const std::string_view key = trimmed(option.substr(0, equals));
    const std::string_view value = equals == option.npos ? "" : trimmed(option.substr(equals + 1));
    if (key == "weight") {
        request.weight =
            parse_real(value, 1e-9, 1e9, "a weight; give a positive number from 1e-9 to 1e9");
    } else if (key == "threads") {
        request.threads = parse_count(value, 1, UINT_MAX, "a count of threads; give 1 or more");
    } else if (key == "mem") {
        request.capacity_bytes = parse_size(key, value);
        request.private_memory = true;
    } else if (key == "slow") {
        request.emulation.slow =
            parse_real(value, 1, 1e6, "a factor for slow=; give a number from 1 to 1e6");
    } else if (key == "link") {
        request.emulation.link_bytes_per_second = static_cast<double>(parse_size(key, value));
        request.private_memory = true;
    } else if (key == "host" && request.name == "remote") {
        request.host = parse_host(value);
    } else if (key == "port" && request.name == "remote") {
        // The server takes the next two as well.
        request.port = parse_count(value, 1, 65533, "a port; give a number from 1 to 65533");
    } else if (key == "memory" && value == "private") {
        request.private_memory = true;
    } else {
        throw std::invalid_argument(fmt::format(
            "'{}' is not a member key; the keys are link=SIZE, mem=SIZE, memory=private, "
            "slow=FACTOR, threads=COUNT and weight=NUMBER, and for remote host=NAME and "
            "port=NUMBER",
            option));
    }
}

}  // namespace

std::vector<MemberRequest> parse_member_list(std::string_view text) {
    const std::vector<std::string> entries = split_text(lower_case(text), ',');
    if (entries.size() > scheduler::max_members) {
        throw std::invalid_argument(fmt::format("it names {} members, and the limit is {}",
                                                entries.size(), scheduler::max_members));
    }

    std::vector<MemberRequest> requests;
    for (const std::string& entry : entries) {
        const std::vector<std::string> parts = split_text(entry, ':');
        if (parts[0].empty()) {
            throw std::invalid_argument("a member has no name; write NAME[:KEY=VALUE...],...");
        }
        MemberRequest request{parts[0]};
        for (std::size_t i = 1; i < parts.size(); ++i) apply_key(request, parts[i]);
        if (request.name == "remote" && (request.host.empty() || request.port == 0))
            throw std::invalid_argument(
                "remote needs a server; write remote:host=NAME:port=NUMBER");
        for (MemberRequest& earlier : requests) {
            if (earlier.name == request.name)
                earlier.private_memory = request.private_memory = true;
        }
        requests.push_back(std::move(request));
    }
    return requests;
}

}  // namespace yoke::runtime

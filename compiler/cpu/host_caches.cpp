#include "compiler/cpu/host_caches.hpp"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <fstream>
#include <string>

namespace yoke::compiler {
namespace {

/// The C library's figure will not do: on AMD's processors it is that of the whole package, however
/// little of it a virtual machine has.
constexpr const char* cache_folder = "/sys/devices/system/cpu/cpu0/cache/index3/";

std::uint64_t sharing_processors() {
    std::string map;
    std::ifstream(std::string(cache_folder) + "shared_cpu_map") >> map;
    std::uint64_t count = 0;
    for (const char& digit : map) {
        unsigned bits = 0;
        std::from_chars(&digit, &digit + 1, bits, 16);
        count += std::popcount(bits);
    }
    return count;
}

}  // namespace

std::uint64_t host_cache_bytes() {
    constexpr std::uint64_t guess_bytes = 256 << 20;
    std::uint64_t kibibytes = 0;
    std::ifstream(std::string(cache_folder) + "size") >> kibibytes;
    const std::uint64_t sharing = sharing_processors();
    if (kibibytes == 0 || sharing == 0) return guess_bytes;
    const std::uint64_t processors = std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L);
    return (kibibytes << 10) * ((processors + sharing - 1) / sharing);
}

}  // namespace yoke::compiler

#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

namespace yoke::fuzz {

/// Each target defines it. A crash, a leak, a hang or an exception that escapes is a finding.
void try_input(std::string_view input);

inline void expect(bool condition) {
    if (!condition) std::abort();
}

/// Runs a parser that may refuse its input, but only with that exception.
template <class Refusal>
void allowing(const auto& parse) {
    try {
        parse();
    } catch (const Refusal& refusal) {
        expect(*refusal.what() != '\0');
    }
}

/// The path of a file in memory, which holds `input` until the next call.
inline std::string as_file(std::string_view input) {
    static const int file = memfd_create("input", 0);
    expect(ftruncate(file, 0) == 0 &&
           pwrite(file, input.data(), input.size(), 0) == std::ssize(input));
    return "/proc/self/fd/" + std::to_string(file);
}

}  // namespace yoke::fuzz

// Each target is one file, so this is defined once.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    yoke::fuzz::try_input({reinterpret_cast<const char*>(data), size});
    return 0;
}

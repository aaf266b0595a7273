#include <fmt/core.h>
#include <xxhash.h>

#include "runtime/core/program_binary.hpp"
#include "tests/fuzz/target.hpp"

void yoke::fuzz::try_input(std::string_view input) {
    using runtime::decode_program_binary;
    decode_program_binary(input);
    // A fuzzer cannot guess the checksum, so the input is also tried as each kind of body.
    for (const char* kind : {"program", "object", "library"}) {
        const auto binary = decode_program_binary(fmt::format(
            "Yoke {} 1\n{:016x}\n{}", kind, XXH3_64bits(input.data(), input.size()), input));
        expect(!binary || decode_program_binary(encode(*binary)) == binary);
    }
}

#include <xxhash.h>

#include "compiler/client/protocol.hpp"
#include "compiler/summary/kernel_summary.hpp"
#include "tests/fuzz/target.hpp"

namespace yoke::fuzz {
namespace {

/// It seeds a summary's checksum.
std::uint64_t format_version() {
    const std::string sample = compiler::serialize({});
    const std::string_view body = std::string_view(sample).substr(sizeof(std::uint64_t));
    for (std::uint64_t version = 0; version < 1000; ++version) {
        if (sample.starts_with(compiler::wire::encode(XXH64(body.data(), body.size(), version))))
            return version;
    }
    std::abort();
}

}  // namespace
}  // namespace yoke::fuzz

void yoke::fuzz::try_input(std::string_view input) {
    using namespace compiler;
    wire::decode<Reply>(input);
    wire::decode<Translation>(input);
    parse_kernel_summary(input);
    // A fuzzer cannot guess the checksum, so the input is also tried as a body.
    static const std::uint64_t seed = format_version();
    const std::string sealed = wire::encode(XXH64(input.data(), input.size(), seed)).append(input);
    if (const auto summary = parse_kernel_summary(sealed))
        expect(parse_kernel_summary(serialize(*summary)).has_value());
}

#include "compiler/client/child_process.hpp"

#include <cstdlib>
#include <system_error>

#include "compiler/client/child.hpp"

namespace yoke::compiler {
namespace {

/// Only the variable that may be needed to find LLVM is passed on. So nothing is preloaded, and
/// nothing outside the cache's key steers the compiler.
std::vector<std::string> compiler_environment() {
    const char* folders = std::getenv("LD_LIBRARY_PATH");
    if (!folders) return {};
    return {std::string("LD_LIBRARY_PATH=") + folders};
}

Reply converse(Child& child, const std::string& name, std::string_view request) {
    const auto alive = [&] { return child.is_running(); };
    std::optional<std::string> frame;
    if (send_frame(child.socket(), request, alive)) frame = receive_frame(child.socket(), alive);
    const std::string ending = child.reap();
    if (auto reply = frame ? wire::decode<Reply>(*frame) : std::nullopt) return std::move(*reply);

    const std::string printed = child.printed();
    if (const std::size_t mark = printed.find(past_limit_mark); mark != printed.npos)
        throw CompilerFailure("compiling went " + printed.substr(mark));
    throw CompilerFailure("the compiler " + name + " " + ending + " before it answered" +
                          (printed.empty() ? "" : ":\n" + printed));
}

}  // namespace

Reply run_compiler(const std::filesystem::path& executable, const CompileLimits& limits,
                   std::string_view request) {
    try {
        Child child({executable, std::string(protocol_argument), std::to_string(limits.seconds),
                     std::to_string(limits.memory_bytes)},
                    compiler_environment());
        return converse(child, executable, request);
    } catch (const std::system_error& error) {
        throw CompilerFailure("cannot start the compiler " + executable.string() + ": " +
                              error.code().message());
    }
}

}  // namespace yoke::compiler

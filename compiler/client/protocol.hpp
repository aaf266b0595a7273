#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/client/directive.hpp"
#include "compiler/client/units.hpp"
#include "compiler/client/windows.hpp"
#include "compiler/client/wire.hpp"
#include "compiler/native/native_image.hpp"
#include "compiler/summary/program.hpp"

/// What the client and `yoke-compile` say to each other: one request, then one reply, each a frame
/// on the socket that is the compiler's standard input.
namespace yoke::compiler {

/// Raise it with any change to a message or to a cache entry.
constexpr std::string_view protocol_argument = "--serve=6";

/// The limit on a program's source, on each file it includes, and on its resolved text.
constexpr std::size_t max_source_bytes = std::size_t{64} << 20;

enum class RequestKind : std::uint8_t {
    build,    ///< The answer is an encoded CompiledProgram.
    analyse,  ///< The answer is a serialized KernelSummary.
    native,   ///< The answer is an encoded NativeImage.
    compile,  ///< The answer is an encoded Translation.
    link,     ///< The answer is an encoded Translation.
    window,   ///< The answer is an encoded WindowedKernel.
};

/// What only a request for native code needs.
struct NativeRequest {
    Specialisation specialisation;
    std::string host_instruction_set;  ///< The best that the client's processor runs.
    std::string processor_identity;    ///< Keeps apart machines that share a cache.
    std::string dump_folder;
};

struct Request {
    RequestKind kind = RequestKind::build;
    std::string source;
    std::string options;
    std::vector<std::string> features;
    std::string kernel_name;
    NativeRequest native;
    std::vector<EmbeddedHeader> headers;  ///< To compile with.
    std::vector<Unit> units;              ///< To link.
    std::vector<Directive> directives;    ///< To check, or to analyse with.
    WindowForm window_form;
};

/// A path that the preprocessor looked at, found or not. A relative one stays relative, so it is
/// checked against the working folder of whoever finds it in the cache.
struct Dependency {
    std::string path;
    std::string fingerprint;  ///< See FileSnapshot.
};

struct Reply {
    std::string answer;
    /// The same request gets the same answer for as long as the dependencies are unchanged.
    bool repeatable = false;
    std::vector<Dependency> dependencies;
};

void fields(auto& archive, Request& request) {
    archive(request.kind, request.source, request.options, request.features, request.kernel_name,
            request.native, request.headers, request.units, request.directives,
            request.window_form);
}

void fields(auto& archive, Directive& directive) {
    auto& [kernel_name, text, file, line] = directive;
    archive(kernel_name, text, file, line);
}

void fields(auto& archive, WindowForm& form) {
    archive(form.takes_share, form.pitched_arguments);
}

void fields(auto& archive, WindowedKernel& kernel) {
    archive(kernel.source, kernel.refusal, kernel.alignment_bytes);
}

void fields(auto& archive, EmbeddedHeader& header) {
    archive(header.name, header.source);
}

void fields(auto& archive, Unit& unit) {
    archive(unit.source, unit.options, unit.takes_link_options);
}

void fields(auto& archive, NativeRequest& request) {
    auto& [specialisation, host_instruction_set, processor_identity, dump_folder] = request;
    archive(specialisation, host_instruction_set, processor_identity, dump_folder);
}

void fields(auto& archive, PixelFormat& format) {
    archive(format.channel_order, format.channel_type);
}

void fields(auto& archive, Specialisation& specialisation) {
    auto& [local_size, distinct, small, disabled_passes, set, formats, samplers] = specialisation;
    archive(local_size, distinct, small, disabled_passes, set, formats, samplers);
}

void fields(auto& archive, Remark& remark) {
    archive(remark.pass, remark.applied, remark.text, remark.line);
}

void fields(auto& archive, Fixup& fixup) {
    archive(fixup.offset, fixup.import);
}

void fields(auto& archive, NativeImage& image) {
    auto& [version, log, instruction_set, bytes, entry, fixups, scratch, flushes, grouping,
           remarks] = image;
    archive(version, log, instruction_set, bytes, entry, fixups, scratch, flushes,
            grouping.is_blind, grouping.best_run, remarks);
}

void fields(auto& archive, Dependency& dependency) {
    archive(dependency.path, dependency.fingerprint);
}

void fields(auto& archive, Reply& reply) {
    archive(reply.answer, reply.repeatable, reply.dependencies);
}

void fields(auto& archive, ArgumentInfo& argument) {
    auto& [name, type, kind, size, is_const, is_restrict, is_volatile, access] = argument;
    archive(name, type, kind, size, is_const, is_restrict, is_volatile, access);
}

void fields(auto& archive, KernelSignature& kernel) {
    auto& [name, arguments, attributes, local_size, needs_share, failure, sees_groups, local_bytes,
           may_defeat, may_wait] = kernel;
    archive(name, arguments, attributes, local_size, needs_share, failure, sees_groups, local_bytes,
            may_defeat, may_wait);
}

void fields(auto& archive, CompiledProgram& program) {
    auto& [outcome, log, kernels, whole, split, options] = program;
    archive(outcome, log, kernels, whole, split, options);
}

void fields(auto& archive, Translation& translation) {
    archive(translation.program, translation.units);
}

/// Asked while a socket is silent. End of file alone cannot tell, because a process that the
/// application forks at the wrong moment keeps the peer's end open.
using PeerIsAlive = std::function<bool()>;

/// False when the peer has gone. Never raises SIGPIPE.
bool send_frame(int socket, std::string_view bytes, const PeerIsAlive& peer_is_alive);

/// Nothing when the peer goes before a whole frame has come.
std::optional<std::string> receive_frame(int socket, const PeerIsAlive& peer_is_alive);

}  // namespace yoke::compiler

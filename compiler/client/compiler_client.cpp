#include "compiler/client/compiler_client.hpp"

#include <sys/stat.h>

#include <cstdlib>

#include "compiler/client/child_process.hpp"
#include "compiler/client/file_snapshot.hpp"
#include "compiler/client/protocol.hpp"
#include "compiler/client/reply_cache.hpp"

namespace yoke::compiler {
namespace {

namespace fs = std::filesystem;

/// Changes whenever the executable is rebuilt or replaced, and costs no read.
std::string build_identity(const fs::path& executable) {
    struct stat status {};
    if (stat(executable.c_str(), &status) != 0) return {};
    return wire::encode(status.st_ino, status.st_size, status.st_ctim.tv_sec,
                        status.st_ctim.tv_nsec);
}

std::string key_of(const fs::path& executable, const std::string& message) {
    return content_hash(content_hash(message) + build_identity(executable));
}

std::size_t text_bytes(const Request& request) {
    std::size_t total = request.source.size() + request.options.size();
    for (const EmbeddedHeader& header : request.headers) total += header.source.size();
    for (const Unit& unit : request.units) total += unit.source.size();
    return total;
}

}  // namespace

CompilerClient::CompilerClient(fs::path executable, Cache cache, DeviceDialect dialect,
                               std::vector<Directive> directives, CompileLimits limits)
    : executable_(std::move(executable)),
      cache_(std::move(cache)),
      dialect_(std::move(dialect)),
      directives_(std::move(directives)),
      limits_(limits) {}

auto CompilerClient::ask(const Request& request, const auto& parse) const {
    const ReplyCache cache(cache_);
    const std::string message = wire::encode(request);
    const std::string key = key_of(executable_, message);
    if (const std::optional<Reply> cached = cache.find(key)) {
        if (auto answer = parse(cached->answer)) return std::move(*answer);
    }
    const Reply reply = run_compiler(executable_, limits_, message);
    auto answer = parse(reply.answer);
    if (!answer) {
        throw CompilerFailure("the compiler " + executable_.string() +
                              " belongs to another version of Yoke");
    }
    if (reply.repeatable) cache.store(key, reply);
    return std::move(*answer);
}

template <class Answer>
Answer CompilerClient::translate(const Request& request) const {
    const auto failed = [](const std::string& cause) {
        return Answer{CompiledProgram{.log = "error: " + cause + '\n'}};
    };
    if (text_bytes(request) > max_source_bytes) {
        return failed("the source and options are larger than the limit of " +
                      std::to_string(max_source_bytes >> 20) + " MiB");
    }
    try {
        return ask(request, wire::decode<Answer>);
    } catch (const CompilerFailure& failure) {
        return failed(failure.what());
    }
}

CompiledProgram CompilerClient::build(const std::string& source, const std::string& options) const {
    Request request{RequestKind::build, source, options, dialect_.features};
    request.directives = directives_;
    return translate<CompiledProgram>(request);
}

Translation CompilerClient::compile(const std::string& source, const std::string& options,
                                    const std::vector<EmbeddedHeader>& headers) const {
    Request request{RequestKind::compile, source, options, dialect_.features};
    request.headers = headers;
    request.directives = directives_;
    return translate<Translation>(request);
}

Translation CompilerClient::link(const std::vector<Unit>& units, const std::string& options) const {
    Request request{RequestKind::link, {}, options, dialect_.features};
    request.units = units;
    request.directives = directives_;
    return translate<Translation>(request);
}

Request CompilerClient::analysis_request(const CompiledProgram& program,
                                         const std::string& kernel_name) const {
    Request request{RequestKind::analyse, program.whole_source, program.member_options,
                    dialect_.features, kernel_name};
    for (const Directive& directive : directives_) {
        if (directive.kernel_name == kernel_name) request.directives.push_back(directive);
    }
    return request;
}

bool CompilerClient::has_analysed(const CompiledProgram& program,
                                  const std::string& kernel_name) const {
    const std::string message = wire::encode(analysis_request(program, kernel_name));
    return ReplyCache(cache_).find(key_of(executable_, message)).has_value();
}

KernelSummary CompilerClient::analyse(const CompiledProgram& program,
                                      const std::string& kernel_name) const {
    try {
        return ask(analysis_request(program, kernel_name), parse_kernel_summary);
    } catch (const CompilerFailure& failure) {
        return {.whole_reason = failure.what()};
    }
}

WindowedKernel CompilerClient::window_source(const CompiledProgram& program,
                                             const std::string& kernel_name,
                                             const WindowForm& form) const {
    Request request{RequestKind::window,
                    form.takes_share ? program.split_source : program.whole_source,
                    program.member_options, dialect_.features, kernel_name};
    request.window_form = form;
    try {
        return ask(request, wire::decode<WindowedKernel>);
    } catch (const CompilerFailure& failure) {
        return {.refusal = failure.what()};
    }
}

NativeBuild CompilerClient::build_native(const std::string& source, const std::string& options,
                                         const std::string& kernel_name,
                                         const Specialisation& specialisation) const {
    const char* dump_folder = std::getenv("YOKE_CPU_DUMP");
    const NativeRequest native{specialisation, instruction_sets().back(), processor_identity(),
                               dump_folder ? dump_folder : ""};
    try {
        return load_image(
            ask({RequestKind::native, source, options, dialect_.features, kernel_name, native},
                wire::decode<NativeImage>));
    } catch (const CompilerFailure& failure) {
        return {.log = std::string("error: ") + failure.what() + '\n'};
    }
}

}  // namespace yoke::compiler

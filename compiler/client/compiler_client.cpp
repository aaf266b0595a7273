#include "compiler/client/compiler_client.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <system_error>

#include "compiler/client/child_process.hpp"
#include "compiler/client/file_snapshot.hpp"
#include "compiler/client/plain_source.hpp"
#include "compiler/client/protocol.hpp"
#include "compiler/client/reply_cache.hpp"
#include "compiler/client/summary_folder.hpp"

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
                               std::vector<Directive> directives, CompileLimits limits,
                               fs::path summaries_folder)
    : executable_(std::move(executable)),
      cache_(std::move(cache)),
      dialect_(std::move(dialect)),
      directives_(std::move(directives)),
      limits_(limits),
      summaries_folder_(std::move(summaries_folder)) {}

auto CompilerClient::ask(const Request& request, const auto& parse) const {
    const SummaryFolder summaries(summaries_folder_);
    if (executable_.empty()) {
        if (auto answer = parse(summaries.find(request).value_or(""))) return std::move(*answer);
        throw CompilerFailure(no_compiler_reason);
    }
    const ReplyCache cache(cache_);
    const std::string message = wire::encode(request);
    const std::string key = key_of(executable_, message);
    std::optional<Reply> reply = cache.find(key);
    auto answer = reply ? parse(reply->answer) : std::nullopt;
    if (!answer) {
        reply = run_compiler(executable_, limits_, message);
        answer = parse(reply->answer);
        if (!answer) {
            throw CompilerFailure("the compiler " + executable_.string() +
                                  " belongs to another version of Yoke");
        }
        if (reply->repeatable) cache.store(key, *reply);
    }
    try {
        if (reply->repeatable && request.kind != RequestKind::native)
            summaries.store(request, *reply);
    } catch (const std::system_error& error) {
        throw CompilerFailure(error.what());
    }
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

Request CompilerClient::build_request(const std::string& source, const std::string& options) const {
    Request request{RequestKind::build, source, options, dialect_.features};
    request.directives = directives_;
    return request;
}

void CompilerClient::export_summaries(const CompiledProgram& program) const {
    if (executable_.empty() || summaries_folder_.empty() || program.whole_source.empty()) return;
    // A program that keeps its binary builds the resolved source next time.
    const auto from_binary =
        translate<CompiledProgram>(build_request(program.whole_source, program.member_options));
    for (const CompiledProgram* each : {&program, &from_binary}) {
        for (const KernelSignature& kernel : each->kernels) analyse(*each, kernel.name);
    }
}

CompiledProgram CompilerClient::build(const std::string& source, const std::string& options) const {
    auto program = translate<CompiledProgram>(build_request(source, options));
    export_summaries(program);
    return program;
}

Translation CompilerClient::compile(const std::string& source, const std::string& options,
                                    const std::vector<EmbeddedHeader>& headers) const {
    Request request{RequestKind::compile, source, options, dialect_.features};
    request.headers = headers;
    request.directives = directives_;
    auto translation = translate<Translation>(request);
    export_summaries(translation.program);
    return translation;
}

Translation CompilerClient::link(const std::vector<Unit>& units, const std::string& options) const {
    Request request{RequestKind::link, {}, options, dialect_.features};
    request.units = units;
    request.directives = directives_;
    auto translation = translate<Translation>(request);
    export_summaries(translation.program);
    return translation;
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
    if (executable_.empty()) return true;  // The answer is at hand, if there is one.
    const std::string message = wire::encode(analysis_request(program, kernel_name));
    return ReplyCache(cache_).find(key_of(executable_, message)).has_value();
}

KernelSummary CompilerClient::analyse(const CompiledProgram& program,
                                      const std::string& kernel_name) const {
    try {
        return ask(analysis_request(program, kernel_name), parse_kernel_summary);
    } catch (const CompilerFailure& failure) {
        const auto kernel = std::ranges::find(program.kernels, kernel_name, &KernelSignature::name);
        // Such a kernel is never split, so all that is left to know is whether it may move.
        if (kernel != program.kernels.end() && kernel->rewrite_failure == no_compiler_reason) {
            if (auto summary = summary_of_plain(program.whole_source, program.member_options))
                return std::move(*summary);
        }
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

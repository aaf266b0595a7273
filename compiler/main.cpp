// yoke-compile answers one request from the client and exits. See docs/compiler.md.

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

// After <utility>, which LLVM 16 forgets to include.
#include <llvm/Support/thread.h>

#include "compiler/analysis/analyse_kernel.hpp"
#include "compiler/client/protocol.hpp"
#include "compiler/cpu/pipeline.hpp"
#include "compiler/frontend/build_program.hpp"
#include "compiler/frontend/clang_session.hpp"
#include "compiler/frontend/directives.hpp"
#include "compiler/frontend/window_kernel.hpp"
#include "compiler/keep_limits.hpp"
#include "compiler/link/link_program.hpp"

namespace yoke::compiler {
namespace {

/// Clang recurses over expressions, and generated kernels have very long ones.
constexpr unsigned stack_bytes = 256U << 20;

Reply analyse(const Request& request) {
    const BuildOptions options = parse_build_options(request.options);
    llvm::LLVMContext context;
    const std::string source = source_with_markers(request, options);
    ClangSession session(source, options, request.features);
    const std::unique_ptr<llvm::Module> module = session.generate_ir(context, request.kernel_name);
    if (!module) {
        return {serialize({.whole_reason = "the program cannot be analysed: " + session.log()})};
    }
    return {.answer = serialize(analyse_kernel(*module, request.kernel_name)), .repeatable = true};
}

Reply build_native(const Request& request) {
    const BuildOptions options = parse_build_options(request.options);
    NativeRequest native = request.native;
    const bool is_plain = options.has_flag("-cl-opt-disable");
    if (is_plain) native.specialisation.disabled_passes = optional_passes();
    llvm::LLVMContext context;
    ClangSession session(request.source, options, request.features);
    const std::unique_ptr<llvm::Module> module =
        session.generate_ir(context, request.kernel_name,
                            is_plain ? SignedOverflow::wraps : SignedOverflow::is_undefined);
    if (!module) return {wire::encode(NativeImage{.log = session.log()})};
    return {.answer = wire::encode(compile_for_cpu(*module, request.kernel_name, native)),
            .repeatable = native.dump_folder.empty()};
}

Reply answer(const Request& request) {
    switch (request.kind) {
        case RequestKind::build: return build_program(request);
        case RequestKind::compile: return compile_unit(request);
        case RequestKind::link: return link_program(request);
        case RequestKind::analyse: return analyse(request);
        case RequestKind::native: return build_native(request);
        case RequestKind::window: return window_kernel(request);
    }
    throw std::invalid_argument("unknown kind of request");
}

int serve() {
    const auto client_is_alive = [parent = getppid()] { return getppid() == parent; };
    try {
        const std::optional<std::string> frame = receive_frame(STDIN_FILENO, client_is_alive);
        const std::optional<Request> request = frame ? wire::decode<Request>(*frame) : std::nullopt;
        if (!request) throw std::invalid_argument("standard input holds no request");
        const bool sent = send_frame(STDIN_FILENO, wire::encode(answer(*request)), client_is_alive);
        return sent ? EXIT_SUCCESS : EXIT_FAILURE;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "yoke-compile: %s\n", error.what());
        return EXIT_FAILURE;
    }
}

}  // namespace
}  // namespace yoke::compiler

int main(int count, char** arguments) {
    using namespace yoke::compiler;
    if (count != 4 || arguments[1] != protocol_argument) {
        std::fputs("yoke-compile is run by the libyoke.so that it was built with.\n", stderr);
        return EXIT_FAILURE;
    }
    keep_limits({static_cast<unsigned>(std::strtoul(arguments[2], nullptr, 10)),
                 std::strtoull(arguments[3], nullptr, 10)},
                stack_bytes);
    // The client waits for the exit, so LLVM's static destructors are skipped.
    llvm::thread(std::optional(stack_bytes), [] { _exit(serve()); }).join();
}

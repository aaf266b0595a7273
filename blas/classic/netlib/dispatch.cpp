#include "blas/classic/netlib/dispatch.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "blas/classic/netlib/errors.hpp"
#include "blas/classic/netlib/own_blas.hpp"
#include "blas/classic/netlib/worth.hpp"

namespace yoke::blas::netlib {
namespace {

enum class Offload { unknown, automatic, always, never };

thread_local bool is_nested = false;

/// A forked child has none of the drivers' threads.
const pid_t first_process = getpid();

Offload offload() {
    static std::atomic<Offload> known{Offload::unknown};
    if (const Offload setting = known.load(); setting != Offload::unknown) return setting;
    const char* text = std::getenv("YOKE_BLAS_OFFLOAD");
    const auto is = [&](const char* word) { return std::strcmp(text ? text : "", word) == 0; };
    const Offload setting = is("always")  ? Offload::always
                            : is("never") ? Offload::never
                                          : Offload::automatic;
    const bool is_first = known.exchange(setting) == Offload::unknown;
    if (is_first && setting == Offload::automatic && !is("") && !is("auto")) {
        std::fprintf(stderr,
                     "yoke: YOKE_BLAS_OFFLOAD: '%s' is not auto, always or never; using auto\n",
                     text);
    }
    return setting;
}

/// Threads may race here and in `device_module`, to the same answer. A lock could be held at a
/// fork.
void* own_of(const Signature& signature, Symbol& symbol) {
    if (symbol.has_searched) return symbol.own;
    void* own = find_own(signature.symbol);
    const bool is_handled =
        !is_level1(signature.form.routine) && has_error_handler(signature.interface);
    symbol.own = own;
    symbol.has_error_handler = is_handled;
    symbol.has_searched = true;
    if (offload() != Offload::always && !is_handled) symbol.shortcut = own;
    return own;
}

/// It is loaded late and privately, so that a process that does not use the device gets neither
/// the C++ library nor an OpenCL loader from us.
decltype(&yoke_netlib_offload) device_module() {
    static std::atomic<void*> entry{nullptr};
    static std::atomic<bool> has_failed{false};
    if (!entry && !has_failed) {
        void* module = dlopen(YOKE_DEVICE_MODULE, RTLD_NOW | RTLD_LOCAL);
        entry = module ? dlsym(module, "yoke_netlib_offload") : nullptr;
        if (!entry && !has_failed.exchange(true)) {
            std::fprintf(stderr, "yoke: the program's own BLAS is used: %s\n", dlerror());
        }
    }
    return reinterpret_cast<decltype(&yoke_netlib_offload)>(entry.load());
}

/// The thread that has the device may be waiting for this one, if this one is a driver's. So a call
/// waits only for about as long as a slow BLAS would take over it.
double patience_s(const HostCall& host) {
    constexpr double multiplications_per_s = 5e9, least_s = 0.01;
    return least_s + multiplications(host.call, host.precision) / multiplications_per_s;
}

bool runs_on_device(const Signature& signature, HostCall& host, bool has_alternative) {
    if (is_nested || host.call.x.step == 0 || host.call.y.step == 0 || getpid() != first_process) {
        return false;
    }
    const Nesting nesting;
    const auto run = device_module();
    return run &&
           run(host, signature.symbol, has_alternative ? patience_s(host) : -1) == Outcome::done;
}

[[noreturn]] void give_up(const Signature& signature) {
    std::fprintf(stderr,
                 "yoke: %s: the device cannot take this call, and there is no other BLAS "
                 "in the program or in libblas.so.3\n",
                 signature.symbol);
    std::abort();
}

}  // namespace

Nesting::Nesting(bool is_active) : was_nested_(is_nested) {
    is_nested = is_nested || is_active;
}

Nesting::~Nesting() {
    is_nested = was_nested_;
}

Verdict dispatch(const Signature& signature, Symbol& symbol, void* const* arguments) {
    void* own = own_of(signature, symbol);
    HostCall host = read_call(signature, arguments);
    if (const int position = first_invalid(signature, host.call)) {
        // Without a handler the program meets its own BLAS's rules, which may be more lenient.
        if (own && !symbol.has_error_handler) return {own};
        report_invalid(signature, position);
        return {};
    }

    const bool is_wanted = offload() == Offload::always ||
                           (offload() == Offload::automatic && pays(host.call, host.precision));
    if (own && !is_wanted) return {own};
    if (signature.form.routine == Routine::wide_dot && signature.roles[1] == Role::alpha) {
        host.result = host.call.alpha;  // SDSDOT's sum starts there.
    }
    if (!returns_at_once(host.call) && !runs_on_device(signature, host, own != nullptr)) {
        if (!own) give_up(signature);
        return {own, true};
    }
    write_result(signature, arguments, host.result);
    return {.result = host.result};
}

}  // namespace yoke::blas::netlib

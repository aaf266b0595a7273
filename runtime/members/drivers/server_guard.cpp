#include "runtime/members/drivers/server_guard.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <future>
#include <map>
#include <tuple>

#include "runtime/support/log.hpp"
#include "runtime/support/worker_pool.hpp"

namespace yoke::runtime {
namespace {

constexpr std::size_t max_servers = 16;
constexpr cl_int lost_code = CL_DEVICE_NOT_AVAILABLE;

struct Callback {
    std::size_t server;
    cl_event event;
    void(CL_CALLBACK* function)(cl_event, cl_int, void*);
    void* data;
};

struct Guards {
    std::vector<ServerRelay*> relays;
    VendorApi driver;
    /// It adds a thread for each that is stuck.
    WorkerPool* callers = new WorkerPool("yoke-remote", 4096);
    std::mutex mutex;
    std::map<const Callback*, std::unique_ptr<Callback>> outstanding;
};

Guards& guards() {
    static auto* const all = new Guards;
    return *all;
}

/// Null if another thread has taken it.
std::unique_ptr<Callback> take(const Callback* callback) {
    const std::scoped_lock lock(guards().mutex);
    auto entry = guards().outstanding.extract(callback);
    return entry ? std::move(entry.mapped()) : nullptr;
}

void CL_CALLBACK run_once(cl_event event, cl_int status, void* callback) {
    if (const auto own = take(static_cast<Callback*>(callback)))
        own->function(event, status, own->data);
}

/// They are never freed, so that no later callback has the address of one.
void fail_callbacks(std::size_t server) {
    std::vector<const Callback*> taken;
    {
        const std::scoped_lock lock(guards().mutex);
        for (auto& [key, callback] : guards().outstanding) {
            if (callback && callback->server == server) taken.push_back(callback.release());
        }
    }
    for (const Callback* own : taken) own->function(own->event, lost_code, own->data);
}

template <class Result, class... Arguments>
Result call_guarded(std::size_t server, Result(CL_API_CALL* function)(Arguments...),
                    Arguments... arguments) {
    Result result{};
    if (run_unless_lost({&server, 1}, [&] { result = function(arguments...); })) return result;
    if constexpr (std::is_pointer_v<Result>) {
        cl_int* code = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...));
        if (code) *code = lost_code;
        return nullptr;
    } else {
        return lost_code;
    }
}

cl_int call_guarded(std::size_t server, decltype(VendorApi::clSetEventCallback) set, cl_event event,
                    cl_int status, decltype(Callback::function) function, void* data) {
    auto callback = std::make_unique<Callback>(Callback{server, event, function, data});
    Callback* key = callback.get();
    {
        const std::scoped_lock lock(guards().mutex);
        guards().outstanding[key] = std::move(callback);
    }
    cl_int code = lost_code;
    run_unless_lost({&server, 1}, [&] { code = set(event, status, run_once, key); });
    // A callback that has run counts as set.
    return code != CL_SUCCESS && take(key) ? code : CL_SUCCESS;
}

/// A plain function cannot be told its server, so each server has its own.
template <auto slot, std::size_t server, class Result, class... Arguments>
Result CL_API_CALL entry_point(Arguments... arguments) {
    return call_guarded(server, guards().driver.*slot, arguments...);
}

template <auto slot, class Result, class... Arguments, std::size_t... servers>
void guard(Result(CL_API_CALL*& function)(Arguments...), std::size_t server,
           std::index_sequence<servers...> /*all*/) {
    if (!function) return;
    guards().driver.*slot = function;
    function = std::array{&entry_point<slot, servers, Result, Arguments...>...}[server];
}

bool holds_for_any(std::span<const std::size_t> servers, bool (ServerRelay::*holds)() const) {
    return std::ranges::any_of(servers, [=](auto server) { return (relay_of(server).*holds)(); });
}

/// Threads that `start` makes take none of the application's signals. They would interrupt a read,
/// which passes for a lost connection.
void without_signals(const auto& start) {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int fault : {SIGBUS, SIGFPE, SIGILL, SIGSEGV}) sigdelset(&blocked, fault);
    sigset_t before;
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    const auto restore = [](sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); };
    const std::unique_ptr<sigset_t, decltype(restore)> restorer(&before);
    start();
}

}  // namespace

std::size_t add_guarded_server(const std::string& host, unsigned port) {
    const std::size_t server = guards().relays.size();
    if (server == max_servers)
        throw std::runtime_error(fmt::format("there may be at most {} servers", max_servers));
    auto* relay = guards().relays.emplace_back(new ServerRelay(host, port, [=] {
        log(LogLevel::info, "the connection to {}:{} is lost", host, port);
        fail_callbacks(server);
    }));
    without_signals([relay] { relay->start(); });
    return server;
}

const ServerRelay& relay_of(std::size_t server) {
    return *guards().relays[server];
}

bool run_unless_lost(std::span<const std::size_t> servers, const std::function<void()>& work) {
    if (holds_for_any(servers, &ServerRelay::is_lost)) return false;
    const auto task = std::make_shared<std::packaged_task<void()>>(std::cref(work));
    std::future<void> end = task->get_future();
    // Work that began after the cut might still be running when it is abandoned.
    const auto unless_cut = [task, own = std::vector(servers.begin(), servers.end())] {
        if (!holds_for_any(own, &ServerRelay::is_cut)) (*task)();
    };
    without_signals([&] { guards().callers->post(unless_cut); });
    while (end.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
        if (holds_for_any(servers, &ServerRelay::is_lost)) return false;
    }
    end.get();
    return true;
}

void guard_functions(VendorApi& api, std::size_t server) {
    const VendorApi plain = api;
#define YOKE_GUARD(function) \
    guard<&VendorApi::function>(api.function, server, std::make_index_sequence<max_servers>());
    YOKE_VENDOR_FUNCTIONS(YOKE_GUARD)
    // These never wait for the server.
    api.clGetDeviceInfo = plain.clGetDeviceInfo;
    api.clSetKernelArg = plain.clSetKernelArg;
}

}  // namespace yoke::runtime

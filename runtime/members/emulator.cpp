#include "runtime/members/emulator.hpp"

#include <sys/prctl.h>

#include <thread>

#include "runtime/members/engine/engine_thread.hpp"
#include "runtime/support/error.hpp"
#include "runtime/support/log.hpp"

namespace yoke::runtime {
namespace {

/// Ends some time after the real operation does.
class EmulatedSignal final : public EngineSignal {
public:
    explicit EmulatedSignal(std::shared_ptr<Signal> real) : real_(std::move(real)) {}
    const std::shared_ptr<Signal>& real() const { return real_; }

private:
    std::shared_ptr<Signal> real_;
};

void sleep_until(std::uint64_t time_ns) {
    // Linux otherwise wakes a thread up to 50 microseconds late, to save power.
    [[maybe_unused]] thread_local const int is_punctual = prctl(PR_SET_TIMERSLACK, 1UL);
    using Clock = std::chrono::steady_clock;
    std::this_thread::sleep_until(Clock::time_point(std::chrono::nanoseconds(time_ns)));
}

/// When the last of them ended, or `earliest_ns`. Their failures are the real member's to pass on.
std::uint64_t wait_for_all(const Signals& signals, std::uint64_t earliest_ns) {
    for (const auto& signal : signals) {
        try {
            signal->wait();
        } catch (const ApiError& error) {
            log(LogLevel::debug, "{}", error.what());
        }
        earliest_ns = std::max(earliest_ns, signal->times().end_ns);
    }
    return earliest_ns;
}

Operation without_blocking(Operation operation) {
    if (auto* write = std::get_if<operation::Write>(&operation)) write->blocking = false;
    if (auto* read = std::get_if<operation::Read>(&operation)) read->blocking = false;
    return operation;
}

std::uint64_t bytes_over_link(const Operation& operation) {
    if (const auto* write = std::get_if<operation::Write>(&operation))
        return write->block.extent.size_bytes();
    const auto* read = std::get_if<operation::Read>(&operation);
    return read ? read->block.extent.size_bytes() : 0;
}

}  // namespace

class EmulatedLane final : public Lane {
public:
    EmulatedLane(Emulator& emulator, Emulator::RealLanes real)
        : Lane(real.front()->member()), emulator_(emulator), real_(std::move(real)) {}

private:
    /// An operation that the member has been given. Each follows only ones that were posted to
    /// their units before it, so the units' threads cannot wait for each other in a ring.
    struct Delay {
        Emulator::Unit unit{};
        bool is_kernel = false;
        std::uint64_t link_bytes = 0;
        std::uint64_t submitted_ns = 0;
        Signals after;
        std::shared_ptr<EmulatedSignal> signal;
    };

    Emulator::Unit unit_for(const Operation& operation) const {
        if (std::holds_alternative<operation::Write>(operation)) return Emulator::upload;
        if (std::holds_alternative<operation::Read>(operation)) return Emulator::download;
        return std::holds_alternative<operation::Marker>(operation) ? latest_unit_
                                                                    : Emulator::compute;
    }

    std::shared_ptr<Signal> enqueue(const Operation& operation, const Signals& after,
                                    bool /*wants_signal*/) override {
        std::unique_lock lock(order_mutex_);
        const Emulator::Unit unit = unit_for(operation);
        Delay delay{unit, std::holds_alternative<operation::Launch>(operation),
                    bytes_over_link(operation), host_time_ns(), after};
        Signals real_after;
        for (const auto& signal : after)
            real_after.push_back(static_cast<const EmulatedSignal&>(*signal).real());
        if (latest_) delay.after.push_back(latest_);
        if (latest_ && real_[unit] != real_[latest_unit_]) real_after.push_back(latest_->real());

        auto signal = std::make_shared<EmulatedSignal>(
            real_[unit]->enqueue(without_blocking(operation), real_after, true));
        delay.signal = signal;
        Emulator::UnitState& state = emulator_.units_[unit];
        ++state.unfinished;
        state.thread.post([this, delay = std::move(delay)] { serve(delay); });
        latest_ = signal;
        latest_unit_ = unit;
        lock.unlock();

        if (is_blocking(operation)) signal->wait();
        return signal;
    }

    /// The lane may be gone once the signal has ended.
    void serve(const Delay& delay) {
        Emulator::UnitState& state = emulator_.units_[delay.unit];
        const std::uint64_t ready_ns = wait_for_all(delay.after, delay.submitted_ns);
        cl_int status = CL_COMPLETE;
        TimeSpan real{ready_ns, ready_ns};
        try {
            real_[delay.unit]->flush_member();
            delay.signal->real()->wait();
            real = delay.signal->real()->times();
        } catch (...) {
            status = current_error().code();
        }
        const Emulation& emulation = emulator_.emulation_;
        const std::uint64_t real_ns = real.end_ns - real.start_ns;
        const std::uint64_t wanted_ns = delay.is_kernel
                                            ? emulation.kernel_ns(real_ns)
                                            : emulation.transfer_ns(real_ns, delay.link_bytes);
        const bool is_slowed_kernel = delay.is_kernel && emulation.slow > 1;
        sleep_until(state.timeline.plan({ready_ns, real, wanted_ns, !is_slowed_kernel}));
        const bool another_waits = --state.unfinished > 0;
        delay.signal->end(status, state.timeline.conclude(host_time_ns(), another_waits));
    }

    std::shared_ptr<Signal> latest() const {
        const std::scoped_lock lock(order_mutex_);
        return latest_;
    }

    /// The units' threads do it.
    void flush_member() override {}

    void finish_member() override {
        if (const auto signal = latest()) signal->wait();
        for (const auto& lane : real_) lane->finish_member();
    }

    bool is_idle() const override {
        const auto signal = latest();
        return (!signal || signal->status() == CL_COMPLETE) &&
               std::ranges::all_of(real_, [](const auto& lane) { return lane->is_idle(); });
    }

    Emulator& emulator_;
    Emulator::RealLanes real_;
    mutable std::mutex order_mutex_;  ///< Blocking operations come without the Lane's own lock.
    std::shared_ptr<EmulatedSignal> latest_;
    Emulator::Unit latest_unit_ = Emulator::compute;
};

std::unique_ptr<Lane> Emulator::make_lane(RealLanes real) {
    return std::make_unique<EmulatedLane>(*this, std::move(real));
}

}  // namespace yoke::runtime

#pragma once

#include "runtime/members/engine/engine_thread.hpp"
#include "runtime/members/engine/group_runner.hpp"

namespace yoke::runtime {

/// Turns operations into tasks for the engine's thread. A tiny one runs at once instead.
class EngineLane final : public Lane {
public:
    enum class Use : std::uint8_t {
        all,
        beside_others,  ///< The member has other threads, so this one's order satisfies no
                        ///< dependency.
        transfers,      ///< Its caller would only wait, and so does the work whenever it can.
    };

    EngineLane(Member& member, EngineThread& thread, GroupRunner& runner, Use use = Use::all)
        : Lane(member), thread_(thread), runner_(runner), use_(use) {}

private:
    using SignalRef = std::shared_ptr<EngineSignal>;

    std::shared_ptr<Signal> enqueue(const Operation& operation, const Signals& after,
                                    bool wants_signal) override;
    void flush_member() override {}
    void finish_member() override;
    bool is_idle() const override { return thread_.has_ended(last_task_) && !thread_.has_failed(); }

    void start(const operation::Launch& launch, const SignalRef& signal);
    void start(const operation::Write& write, const SignalRef& signal);
    void start(const operation::Read& read, const SignalRef& signal);
    void start(const operation::Copy& copy, const SignalRef& signal);
    void start(const operation::Fill& fill, const SignalRef& signal);
    void start(const operation::FillPixels& fill, const SignalRef& signal);
    void start(const operation::Marker& marker, const SignalRef& signal);

    void dispatch(bool is_tiny, auto work, const SignalRef& signal);

    EngineThread& thread_;
    GroupRunner& runner_;
    Use use_;
    std::atomic<std::uint64_t> last_task_{0};
};

}  // namespace yoke::runtime

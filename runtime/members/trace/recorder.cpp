#include "runtime/members/trace/recorder.hpp"

#include <csignal>
#include <deque>
#include <map>

#include "runtime/members/trace/event_writer.hpp"
#include "runtime/support/error.hpp"
#include "runtime/support/log.hpp"
#include "runtime/support/process.hpp"
#include "runtime/support/worker_pool.hpp"

namespace yoke::runtime::trace {
namespace {

/// As much as a crash loses.
constexpr std::chrono::milliseconds write_interval{50};
constexpr std::size_t records_worth_waking_for = 1024;
constexpr std::size_t max_waiting_records = 4096;

struct Posted {
    Record record;
    Ticket ticket;
};

/// Operations that may not have ended. There are no more of them than the members' queues hold.
class Unfinished {
public:
    void add(Posted&& operation) { lanes_[operation.ticket.lane].push_back(std::move(operation)); }

    void move_ended_to(std::vector<Record>& ended) {
        for (auto& [lane, operations] : lanes_) {
            for (; !operations.empty() && has_ended(operations.front()); operations.pop_front())
                ended.push_back(std::move(operations.front().record));
        }
        std::erase_if(lanes_, [](const auto& entry) { return entry.second.empty(); });
    }

private:
    /// Asks the signal rather than the ticket, which would flush the lane and so change the run.
    static bool has_ended(Posted& operation) {
        try {
            const cl_int status = operation.ticket.signal->status();
            if (status == CL_COMPLETE) operation.record.span = operation.ticket.signal->times();
            return status <= CL_COMPLETE;
        } catch (const ApiError& error) {
            log(LogLevel::debug, "an operation is left out of the trace: {}", error.what());
            return true;
        }
    }

    std::map<const Lane*, std::deque<Posted>> lanes_;
};

/// A closed pipe or a limit on file sizes should end the trace, and not the program.
void block_write_signals() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

class Recorder {
public:
    Recorder(std::filesystem::path file, Header header)
        : path_(std::move(file)), header_(std::move(header)) {}

    void post(Record&& record, const Ticket& ticket) {
        std::unique_lock lock(mutex_);
        has_room_.wait(lock, [this] { return waiting_.size() < max_waiting_records || is_over_; });
        if (is_over_) return;
        if (!has_thread_) thread_.post([this] { serve(); });
        has_thread_ = true;
        waiting_.push_back({std::move(record), ticket});
        if (waiting_.size() == records_worth_waking_for) has_work_.notify_one();
    }

    void stop(std::chrono::steady_clock::time_point deadline) {
        refuse_records();
        thread_.wait_until_idle(deadline);
    }

private:
    void refuse_records() {
        const std::scoped_lock lock(mutex_);
        is_over_ = true;
        has_work_.notify_one();
        has_room_.notify_all();
    }

    /// False for the last batch.
    bool take(std::vector<Posted>& batch) {
        std::unique_lock lock(mutex_);
        has_work_.wait_for(lock, write_interval, [this] {
            return waiting_.size() >= records_worth_waking_for || is_over_;
        });
        batch.swap(waiting_);
        has_room_.notify_all();
        return !is_over_;
    }

    void serve() {
        block_write_signals();
        try {
            write_until_stopped();
        } catch (...) {
            refuse_records();
            throw;
        }
    }

    void write_until_stopped() {
        TraceFile file(path_);
        EventWriter writer(header_);
        Unfinished unfinished;
        std::vector<Posted> batch;
        std::vector<Record> ended;
        for (bool goes_on = true; goes_on; batch.clear(), ended.clear()) {
            file.write(writer.text());
            writer.clear();
            goes_on = take(batch);
            for (Posted& posted : batch) {
                if (posted.ticket.signal) {
                    unfinished.add(std::move(posted));
                } else {
                    ended.push_back(std::move(posted.record));
                }
            }
            unfinished.move_ended_to(ended);
            writer.add(ended);
        }
        writer.end(host_time_ns());
        file.write(writer.text());
    }

    std::filesystem::path path_;
    Header header_;
    WorkerPool& thread_ = *new WorkerPool("yoke-trace", 1);

    std::mutex mutex_;
    std::condition_variable has_work_;
    std::condition_variable has_room_;
    std::vector<Posted> waiting_;
    bool has_thread_ = false;
    bool is_over_ = false;
};

/// Never destroyed, since threads may post while the process exits.
Recorder* recorder = nullptr;

}  // namespace

void start(std::filesystem::path file, Header header) {
    recorder = new Recorder(std::move(file), std::move(header));
    is_started = true;
}

void post(Record&& record, const Ticket& ticket) noexcept {
    // A child has no writer, and the lock may have been held at the fork.
    if (is_forked_child()) return;
    try {
        recorder->post(std::move(record), ticket);
    } catch (...) {
        log(LogLevel::debug, "a record is left out of the trace: {}", current_error().what());
    }
}

void stop(std::chrono::steady_clock::time_point deadline) {
    if (is_on()) recorder->stop(deadline);
}

}  // namespace yoke::runtime::trace

#include "runtime/members/lane.hpp"

#include <algorithm>

#include "runtime/members/member.hpp"
#include "runtime/members/trace/spans.hpp"
#include "runtime/support/log.hpp"
#include "runtime/support/process.hpp"

namespace yoke::runtime {

namespace {

/// Calls `enqueue(Operation)` with offsets that count from each allocation's own first byte.
template <class Enqueue>
struct FromOrigins {
    const Operation& given;
    Enqueue enqueue;

    auto operator()(operation::Write write) const {
        write.block.buffer.offset -= write.target.origin();
        return enqueue(write);
    }
    auto operator()(operation::Read read) const {
        read.block.buffer.offset -= read.source.origin();
        return enqueue(read);
    }
    auto operator()(operation::Copy copy) const {
        copy.block.buffer.offset -= copy.source.origin();
        copy.block.other.offset -= copy.target.origin();
        return enqueue(copy);
    }
    auto operator()(operation::Fill fill) const {
        fill.range.begin -= fill.target.origin();
        fill.range.end -= fill.target.origin();
        return enqueue(fill);
    }
    auto operator()(const operation::FillPixels& fill) const {
        PixelFill pixels = fill.pixels;
        pixels.layout.offset -= fill.target.origin();
        return enqueue(operation::FillPixels{fill.target, pixels});
    }
    auto operator()(const operation::Launch&) const { return enqueue(given); }
    auto operator()(const operation::Marker&) const { return enqueue(given); }
};

}  // namespace

/// Every failure that is a loss comes out as a LossError, whatever wraps the driver's signals.
void Lane::wait_until(std::uint64_t sequence, auto&& wait) {
    try {
        wait();
    } catch (const ApiError&) {
        member_.health().require();
        throw;
    }
    note_done(sequence);
    if (done_ < sequence) member_.health().require();
}

bool Ticket::is_known_done() const {
    return lane->done_.load(std::memory_order_acquire) >= sequence || drivers_are_gone();
}

cl_int Ticket::status() const {
    if (is_known_done()) return CL_COMPLETE;
    if (has_failed()) return CL_OUT_OF_RESOURCES;
    if (!signal) {
        if (!lane->is_idle()) return CL_SUBMITTED;
        lane->note_done(sequence);
        return CL_COMPLETE;
    }
    lane->flush();
    const cl_int status = signal->status();
    if (status == CL_COMPLETE) lane->note_done(sequence);
    if (has_failed()) return CL_OUT_OF_RESOURCES;
    return std::min<cl_int>(status, CL_SUBMITTED);
}

void Ticket::wait() const {
    if (is_known_done()) return;
    if (!signal) return lane->finish();
    lane->wait_until(sequence, [this] { signal->wait(); });
}

bool Ticket::has_succeeded() const {
    try {
        wait();
        return true;
    } catch (const ApiError& error) {
        log(LogLevel::debug, "{}", error.what());
        return false;
    }
}

bool Ticket::has_failed() const {
    return lane->member().is_lost() && !is_known_done();
}

void Ticket::ensure_signal() {
    if (signal) return;
    const bool was_preparation = is_preparation;
    *this = lane->submit(operation::Marker{}, {}, true);
    is_preparation = was_preparation;
}

Ticket Lane::submit(const Operation& operation, const Signals& after, bool wants_signal) {
    const bool is_traced = trace::is_on() && !std::holds_alternative<operation::Marker>(operation);
    const auto pass_on = [&](const Operation& moved) {
        return enqueue(moved, after, wants_signal || is_traced);
    };
    const FromOrigins<decltype(pass_on)> start{operation, pass_on};
    Ticket ticket{this};
    if (is_blocking(operation)) {
        // Other threads may go on submitting meanwhile, so this takes no number of its own.
        ticket.sequence = submitted_;
        ticket.signal = std::visit(start, operation);
        note_done(ticket.sequence);
    } else {
        const std::scoped_lock lock(mutex_);
        ticket.signal = std::visit(start, operation);
        ticket.sequence = submitted_.load(std::memory_order_relaxed) + 1;
        submitted_.store(ticket.sequence, std::memory_order_release);
    }
    count_traffic(operation);
    if (is_traced) trace::note_operation(operation, ticket);
    return ticket;
}

void Lane::count_traffic(const Operation& operation) {
    if (const auto* write = std::get_if<operation::Write>(&operation)) {
        member_.counters().bytes_in += write->block.extent.size_bytes();
    } else if (const auto* read = std::get_if<operation::Read>(&operation)) {
        member_.counters().bytes_out += read->block.extent.size_bytes();
    }
}

void Lane::flush() {
    const std::uint64_t sequence = submitted_;
    if (flushed_ >= sequence || done_ >= sequence || drivers_are_gone()) return;
    flush_member();
    raise_to(flushed_, sequence);
}

void Lane::finish() {
    const std::uint64_t sequence = submitted_;
    if (done_ < sequence) wait_until(sequence, [this] { finish_member(); });
}

void Lane::note_done(std::uint64_t sequence) {
    // A driver may report a failure only once, and success for what follows.
    if (!member_.is_lost()) raise_to(done_, sequence);
}

void Tickets::add(const Ticket& ticket) {
    const auto same_lane = std::ranges::find(tickets_, ticket.lane, &Ticket::lane);
    if (same_lane == tickets_.end()) return tickets_.push_back(ticket);
    const auto adds_no_work = [](const Ticket& one) {
        return one.is_preparation || one.is_known_done();
    };
    const bool is_preparation = (same_lane->is_preparation || ticket.is_preparation) &&
                                adds_no_work(*same_lane) && adds_no_work(ticket);
    if (same_lane->sequence < ticket.sequence) *same_lane = ticket;
    same_lane->is_preparation = is_preparation;
}

void Tickets::add(std::span<const Ticket> tickets) {
    for (const Ticket& ticket : tickets) {
        if (!ticket.is_known_done()) add(ticket);
    }
}

void Tickets::drop_known_done() {
    drop_if([](const Ticket& ticket) { return ticket.is_known_done(); });
}

bool Tickets::drop_failed() {
    bool has_dropped_work = false;
    drop_if([&](const Ticket& ticket) {
        if (!ticket.has_failed()) return false;
        has_dropped_work |= !ticket.is_preparation;
        return true;
    });
    return has_dropped_work;
}

void Tickets::put_engines_first() {
    std::ranges::partition(
        tickets_, [](const Ticket& ticket) { return ticket.lane->member().profile().is_engine; });
}

void Tickets::wait() {
    // All must be under way before the first wait, or members would run one after another.
    if (tickets_.size() > 1) {
        for (const Ticket& ticket : tickets_) ticket.lane->flush();
        put_engines_first();
    }
    try {
        for (const Ticket& ticket : tickets_) ticket.wait();
    } catch (const ApiError&) {
        // The caller may be about to free memory that the others are using.
        for (const Ticket& ticket : tickets_) ticket.has_succeeded();
        throw;
    }
    tickets_.clear();
}

}  // namespace yoke::runtime

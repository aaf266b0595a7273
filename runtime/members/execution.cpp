#include "runtime/members/execution.hpp"

namespace yoke::runtime {

void Execution::come_after(Tickets& tickets) {
    if (tickets.empty()) return;
    tickets.drop_known_done();
    for (Ticket& ticket : tickets.list()) {
        if (ticket.lane != &lane_on(ticket.lane->member())) {
            ticket.ensure_signal();
            if (ticket.status() == CL_COMPLETE) continue;
        }
        prerequisites_.add(ticket);
    }
}

bool Execution::waits_for_all_but(const Member* member) {
    if (options_.may_block && prerequisites_.list().size() > 1) prerequisites_.put_engines_first();
    for (const Ticket& ticket : prerequisites_.list()) {
        if (&ticket.lane->member() == member || ticket.is_known_done()) continue;
        if (options_.may_block) {
            ticket.wait();
        } else if (ticket.status() != CL_COMPLETE) {
            return false;
        }
        if (host_start_ns_ != 0) begin_host_work();
    }
    prerequisites_.drop_known_done();
    return true;
}

bool Execution::is_clear_for(const Member& member) {
    return waits_for_all_but(&member);
}

bool Execution::is_clear() {
    return waits_for_all_but(nullptr);
}

void Execution::pass_over_losses() {
    if (prerequisites_.drop_failed())
        throw LossError("an earlier command failed, since its member was lost");
}

void Execution::start_again() {
    prerequisites_.add(submitted_);
    submitted_.clear();
}

Ticket Execution::submit_to_lane(Member& member, const Operation& operation, bool wants_signal) {
    Lane& lane = lane_on(member);
    const auto is_on_sister_lane = [&](const Ticket& ticket) {
        return &ticket.lane->member() == &member && ticket.lane != &lane;
    };
    Signals after;
    for (Ticket& ticket : prerequisites_.list()) {
        if (!is_on_sister_lane(ticket) || ticket.is_known_done()) continue;
        ticket.ensure_signal();
        ticket.lane->flush();
        const std::shared_ptr<Signal> wrapped = ticket.signal->stands_for();
        after.push_back(wrapped ? wrapped : ticket.signal);
    }
    Ticket ticket = lane.submit(operation, after, wants_signal);
    if (const auto* read = std::get_if<operation::Read>(&operation); read && !read->blocking) {
        member.pending_reads().add(ticket, read->block, read->host);
    }
    if (!after.empty()) prerequisites_.drop_if(is_on_sister_lane);
    return ticket;
}

const Ticket& Execution::submit(Member& member, const Operation& operation) {
    return submitted_.emplace_back(submit_to_lane(member, operation, options_.wants_signals));
}

Ticket Execution::submit_preparation(Member& member, const Operation& operation) {
    const bool follows_work = std::ranges::any_of(prerequisites(), [&](const Ticket& earlier) {
        return &earlier.lane->member() == &member && !earlier.is_preparation &&
               !earlier.is_known_done();
    });
    Ticket ticket = preparation_is_the_work_ ? submit(member, operation)
                                             : submit_to_lane(member, operation, false);
    ticket.is_preparation = !preparation_is_the_work_ && !follows_work;
    prerequisites_.add(ticket);
    return ticket;
}

bool Execution::follow_prerequisites() {
    prerequisites_.drop_known_done();
    if (prerequisites_.empty()) return true;
    Member& member = prerequisites_.list().front().lane->member();
    if (!is_clear_for(member)) return false;
    submit(member, operation::Marker{});
    return true;
}

}  // namespace yoke::runtime

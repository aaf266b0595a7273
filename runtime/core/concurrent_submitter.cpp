#include "runtime/core/concurrent_submitter.hpp"

#include "runtime/memory/excerpt.hpp"
#include "runtime/support/error.hpp"

namespace yoke::runtime {

ConcurrentSubmitter::ConcurrentSubmitter(const ShareSubmitter& submitter, std::size_t axis,
                                         Execution& execution)
    : submitter_(submitter), execution_(execution), progress_{.ran = {.axis = axis}} {
    for (Storage* storage : submitter_.lock_order()) settle_on_host(*storage, {}, execution_);
}

ConcurrentSubmitter::~ConcurrentSubmitter() {
    for (Storage* storage : submitter_.lock_order()) storage->users.add(execution_.submitted());
}

/// Moves would wait for them, and need not.
void ConcurrentSubmitter::forget_users() const {
    for (Storage* storage : submitter_.lock_order()) storage->users = {};
}

Ticket ConcurrentSubmitter::submit(const scheduler::Share& share) {
    const trace::CommandScope scope(traced_command_);
    Execution::Options options = execution_.options();
    options.moves_aside = true;
    Tickets none;
    Execution runner(none, options);
    forget_users();
    submitter_.bring_data_now(share, runner);
    submitter_.submit_share(share, runner);
    forget_users();
    const scheduler::Share* submitted = &share;
    submitter_.note_accesses({&submitted, 1});

    const Ticket& ticket = runner.submitted().back();
    ticket.lane->flush();
    trace::note_share(share);
    progress_.ran.shares.push_back({share.member, share.groups, {}});
    return execution_.submitted().emplace_back(ticket);
}

void ConcurrentSubmitter::run_or_leave(const scheduler::Share& share) {
    try {
        submit(share).has_succeeded();
    } catch (const ApiError& error) {
        log(LogLevel::info, "{}", error.what());
        progress_.left.push_back({share.member, share.groups, {}});
    }
}

}  // namespace yoke::runtime

#include "runtime/core/chunk_queue.hpp"

#include <future>
#include <list>

#include "runtime/core/tracing.hpp"
#include "runtime/memory/excerpt.hpp"
#include "runtime/support/error.hpp"

namespace yoke::runtime {
namespace {

using namespace scheduler;

class ChunkQueue {
public:
    ChunkQueue(const Launch& launch, const ShareSubmitter& submitter, const Split& queue,
               Execution& execution)
        : code_(*launch.code),
          submitter_(submitter),
          execution_(execution),
          ran_{.axis = queue.axis} {
        for (const Share& share : queue.shares) waiting_.push_back(&share);
    }

    ChunkQueue(const ChunkQueue&) = delete;
    ChunkQueue& operator=(const ChunkQueue&) = delete;
    ~ChunkQueue() {
        for (Storage* storage : submitter_.lock_order()) storage->users.add(execution_.submitted());
    }

    Split run(std::span<Member* const> members) {
        for (Storage* storage : submitter_.lock_order()) settle_on_host(*storage, {}, execution_);
        // All get their first chunk before any thread is started, so that none is left out.
        std::vector<std::optional<Ticket>> firsts;
        for (Member* member : members) firsts.push_back(start_next(*member));
        std::vector<std::future<void>> feeders;
        for (std::size_t index = 1; index < members.size(); ++index) {
            feeders.push_back(std::async(std::launch::async,
                                         [&, index] { feed(*members[index], firsts[index]); }));
        }
        feed(*members.front(), firsts.front());
        for (std::future<void>& feeder : feeders) feeder.get();

        // What is left was for a member that failed, or had no room.
        for (const Share* share : waiting_) submit(*share, code_.machine().team.lead()).wait();
        return std::move(ran_);
    }

private:
    void feed(Member& member, std::optional<Ticket> running) {
        for (; running; running = start_next(member)) running->wait();
    }

    std::optional<Ticket> start_next(Member& member) {
        const std::scoped_lock lock(mutex_);
        const auto next = std::ranges::find_if(waiting_, [&](const Share* share) {
            return share->member == any_member || share->member == member.id();
        });
        if (next == waiting_.end()) return std::nullopt;
        try {
            const Ticket ticket = submit(**next, member);
            waiting_.erase(next);
            return ticket;
        } catch (const ApiError& error) {
            code_.forbid_splits(member, error.what());
            return std::nullopt;
        }
    }

    Ticket submit(Share share, Member& member) {
        const trace::CommandScope scope(traced_command_);
        share.member = member.id();
        Tickets none;
        Execution own(none, execution_.options());
        // No chunk touches what another writes, so its bytes may move while the others run.
        const auto forget_users = [this] {
            for (Storage* storage : submitter_.lock_order()) storage->users = {};
        };
        forget_users();
        submitter_.bring_data_now(share, own);
        submitter_.submit_share(share, own);
        forget_users();
        const Share* submitted = &share;
        submitter_.note_accesses({&submitted, 1});

        const Ticket& ticket = own.submitted().back();
        ticket.lane->flush();
        trace::note_share(share);
        ran_.shares.push_back({share.member, share.groups, {}});
        return execution_.submitted().emplace_back(ticket);
    }

    KernelCode& code_;
    const ShareSubmitter& submitter_;
    Execution& execution_;
    std::mutex mutex_;  ///< Stands for the StorageLock among the feeders.
    std::list<const Share*> waiting_;
    Split ran_;
    trace::CommandRecord* traced_command_ = trace::current_command();
};

}  // namespace

Split run_queue(const Launch& launch, const ShareSubmitter& submitter, const Split& queue,
                std::span<Member* const> members, Execution& execution) {
    return ChunkQueue(launch, submitter, queue, execution).run(members);
}

}  // namespace yoke::runtime

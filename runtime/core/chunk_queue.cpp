#include "runtime/core/chunk_queue.hpp"

#include <future>
#include <list>

#include "runtime/support/error.hpp"

namespace yoke::runtime {
namespace {

using namespace scheduler;

class ChunkQueue {
public:
    ChunkQueue(const Launch& launch, const ShareSubmitter& submitter, const Split& queue,
               Execution& execution)
        : code_(*launch.code), chunks_(submitter, queue.axis, execution) {
        for (const Share& share : queue.shares) waiting_.push_back(&share);
    }

    Progress run(std::span<Member* const> members) {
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
        for (const Share* share : waiting_)
            chunks_.run_or_leave(given_to(*share, code_.machine().team.lead()));
        return chunks_.progress();
    }

private:
    void feed(Member& member, std::optional<Ticket> running) {
        while (running && running->has_succeeded()) running = start_next(member);
    }

    std::optional<Ticket> start_next(Member& member) {
        const std::scoped_lock lock(mutex_);
        const auto next = std::ranges::find_if(waiting_, [&](const Share* share) {
            return share->member == any_member || share->member == member.id();
        });
        if (next == waiting_.end()) return std::nullopt;
        try {
            const Ticket ticket = chunks_.submit(given_to(**next, member));
            waiting_.erase(next);
            return ticket;
        } catch (const ApiError& error) {
            code_.forbid_splits(member, error);
            return std::nullopt;
        }
    }

    static Share given_to(Share share, const Member& member) {
        share.member = member.id();
        return share;
    }

    KernelCode& code_;
    std::mutex mutex_;  ///< Stands for the StorageLock among the feeders.
    std::list<const Share*> waiting_;
    ConcurrentSubmitter chunks_;
};

}  // namespace

Progress run_queue(const Launch& launch, const ShareSubmitter& submitter, const Split& queue,
                   std::span<Member* const> members, Execution& execution) {
    return ChunkQueue(launch, submitter, queue, execution).run(members);
}

}  // namespace yoke::runtime

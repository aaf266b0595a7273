#include "runtime/core/buffer.hpp"

#include "runtime/core/tracing.hpp"
#include "runtime/memory/transfers.hpp"
#include "runtime/support/error.hpp"
#include "runtime/support/process.hpp"
#include "runtime/support/worker_pool.hpp"

namespace yoke::runtime {
namespace {

void wait_whatever_the_outcome(const Tickets& tickets) {
    for (const Ticket& ticket : tickets.list()) ticket.has_succeeded();
}

/// A released buffer's place in the reaper's backlog, which is bounded.
class BacklogEntry {
public:
    explicit BacklogEntry(std::uint64_t size_bytes)
        : size_bytes_(size_bytes + bookkeeping_bytes),
          bytes_ahead_(total_bytes_.fetch_add(size_bytes_)) {}
    BacklogEntry(const BacklogEntry&) = delete;
    BacklogEntry& operator=(const BacklogEntry&) = delete;
    ~BacklogEntry() { total_bytes_ -= size_bytes_; }

    /// A few large buffers may wait too: a pipeline would stall if each release did.
    bool is_admitted() const { return bytes_ahead_ <= std::max(max_total_bytes, 16 * size_bytes_); }

private:
    static constexpr std::uint64_t bookkeeping_bytes = 16 << 10;
    static constexpr std::uint64_t max_total_bytes = 16 << 20;
    inline static std::atomic<std::uint64_t> total_bytes_{0};

    std::uint64_t size_bytes_;
    std::uint64_t bytes_ahead_;
};

}  // namespace

Buffer::Buffer(Context& context, cl_mem_flags flags, std::uint64_t size_bytes, void* host_pointer,
               std::vector<cl_mem_properties> properties)
    : context_(ref_to(context)),
      range_{0, size_bytes},
      flags_(flags),
      properties_(std::move(properties)) {
    auto* bytes = static_cast<std::byte*>(host_pointer);
    storage_ = std::make_shared<Storage>(context.machine().team, size_bytes,
                                         flags & CL_MEM_USE_HOST_PTR ? bytes : nullptr);
    if (bytes) trace::note_buffer("initialise", *storage_);
    if (flags & CL_MEM_COPY_HOST_PTR) {
        initialise_buffer(*storage_, scheduler::Block::linear(range_, 0), bytes);
    }
}

Buffer::Buffer(Buffer& parent, cl_mem_flags flags, scheduler::Range range)
    : context_(parent.context_),
      parent_(ref_to(parent)),
      storage_(parent.storage_),
      range_(range),
      flags_(flags) {}

Buffer::Buffer(Context& context, std::shared_ptr<Storage> storage, cl_mem_flags flags,
               std::vector<cl_mem_properties> properties)
    : context_(ref_to(context)),
      storage_(std::move(storage)),
      range_{0, storage_->size_bytes()},
      flags_(flags),
      properties_(std::move(properties)),
      image_(std::make_unique<ImageShape>(*storage_->image())) {
    if (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR))
        trace::note_buffer("initialise", *storage_);
}

Buffer::Buffer(Buffer& parent, const ImageShape& image, cl_mem_flags flags,
               std::vector<cl_mem_properties> properties)
    : Buffer(parent, flags, {parent.range_.begin, parent.range_.begin + image.span_bytes()}) {
    properties_ = std::move(properties);
    image_ = std::make_unique<ImageShape>(image);
}

Buffer::~Buffer() {
    withdraw_handle();
    if (!parent_) trace::note_buffer("release", *storage_);
    views_.clear();
    // Members keep their own memory until they have done with it, but know nothing of ours.
    const bool is_owed_a_wait =
        !destructor_callbacks_.empty() || (!parent_ && storage_->has_host_copy());
    if (!is_owed_a_wait) return;

    Tickets users = drivers_are_gone() ? Tickets()
                    : parent_          ? storage_->unfinished_users()
                                       : storage_->abandon();
    // The application may free its memory as soon as it knows the work to be over, and a stale pin
    // would then stand for whatever comes to that address next.
    const bool must_go_now =
        users.empty() || (storage_->has_user_memory() && storage_->is_pinned());
    const bool has_callbacks = !destructor_callbacks_.empty();
    auto entry = must_go_now ? nullptr : std::make_shared<BacklogEntry>(parent_ ? 0 : size_bytes());
    if (!entry || !entry->is_admitted()) {
        // This waits for members only. The reaper may be in a callback that waits for this thread.
        wait_whatever_the_outcome(std::exchange(users, {}));
        storage_.reset();
        entry.reset();
        if (must_go_now) destructor_callbacks_.take()();
        if (must_go_now || !has_callbacks) return;
    }
    reaper().post([users = std::move(users), storage = std::move(storage_),
                   entry = std::move(entry), callbacks = destructor_callbacks_.take(),
                   parent = parent_, context = context_]() mutable {
        wait_whatever_the_outcome(users);
        storage.reset();
        entry.reset();
        callbacks();
    });
}

Allocation* Buffer::argument_on(Member& member, const Execution& execution) {
    Allocation& window = storage_->allocation_on(member, execution);
    const std::uint64_t offset = range_.begin - window.origin();
    if (image_ ? window.image() != nullptr : offset == 0) return &window;
    if (has_view_on(member)) return views_[member.index()]->get();

    const auto make = [&] {
        return image_ ? member.view_as_image(window, offset, *image_)
                      : window.view({offset, offset + size_bytes()});
    };
    const std::uint64_t cost_bytes = view_cost_bytes(member);
    auto view = std::make_shared<Lease>(
        cost_bytes == 0 ? Lease(make()) : ledger_of(member).charge(cost_bytes, execution, make));
    storage_->tie_view(member, view);
    views_.resize(storage_->team().members.size());
    return (views_[member.index()] = std::move(view))->get();
}

std::uint64_t Buffer::view_cost_bytes(const Member& member) const {
    const bool may_be_copied = image_ && parent_ && !member.profile().is_engine;
    const bool has_own_memory = member.options().private_memory || !member.profile().is_cpu();
    return may_be_copied && has_own_memory ? size_bytes() : 0;
}

bool Buffer::has_view_on(const Member& member) const {
    return !views_.empty() && views_[member.index()] && *views_[member.index()];
}

void Buffer::note_use(const Ticket& launch) {
    const Member& member = launch.lane->member();
    if (has_view_on(member)) views_[member.index()]->note_use(launch);
}

void Buffer::add_mapping(const Mapping& mapping) {
    const std::scoped_lock lock(mappings_mutex_);
    mappings_.push_back(mapping);
}

std::optional<Buffer::Mapping> Buffer::take_mapping(const void* pointer) {
    const std::scoped_lock lock(mappings_mutex_);
    const auto found = std::ranges::find(mappings_, pointer, &Mapping::pointer);
    if (found == mappings_.end()) return std::nullopt;
    const Mapping mapping = *found;
    mappings_.erase(found);
    return mapping;
}

std::size_t Buffer::mapping_count() const {
    const std::scoped_lock lock(mappings_mutex_);
    return mappings_.size();
}

}  // namespace yoke::runtime

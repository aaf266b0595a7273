#include "runtime/core/buffer.hpp"

#include "runtime/memory/transfers.hpp"
#include "runtime/support/error.hpp"
#include "runtime/support/process.hpp"
#include "runtime/support/worker_pool.hpp"

namespace yoke::runtime {
namespace {

void wait_whatever_the_outcome(const Tickets& tickets) {
    for (const Ticket& ticket : tickets.list()) {
        try {
            ticket.wait();
        } catch (const ApiError& error) {
            log(LogLevel::debug, "a released buffer's last user failed: {}", error.what());
        }
    }
}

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
      image_(std::make_unique<ImageShape>(*storage_->image())) {}

Buffer::Buffer(Buffer& parent, const ImageShape& image, cl_mem_flags flags,
               std::vector<cl_mem_properties> properties)
    : Buffer(parent, flags, {parent.range_.begin, parent.range_.begin + image.span_bytes()}) {
    properties_ = std::move(properties);
    image_ = std::make_unique<ImageShape>(image);
}

Buffer::~Buffer() {
    withdraw_handle();
    views_.clear();
    // Members keep their own memory until they have done with it, but know nothing of ours.
    const bool is_owed_a_wait =
        !destructor_callbacks_.empty() || (!parent_ && storage_->has_host_copy());
    if (!is_owed_a_wait) return;

    Tickets users = drivers_are_gone() ? Tickets() : storage_->unfinished_users();
    // The application may free its memory as soon as it knows the work to be over, and a stale pin
    // would then stand for whatever comes to that address next.
    const bool must_go_now =
        users.empty() || (storage_->has_user_memory() && storage_->is_pinned());
    auto retire = [users = std::move(users), storage = std::move(storage_),
                   callbacks = destructor_callbacks_.take(), parent = parent_,
                   context = context_]() mutable {
        wait_whatever_the_outcome(users);
        storage.reset();
        callbacks();
    };
    if (must_go_now) {
        retire();
    } else {
        reaper().post(std::move(retire));
    }
}

Allocation& Buffer::argument_on(Member& member, const Execution& execution) {
    Allocation& whole = storage_->allocation_on(member, execution);
    if (image_ ? whole.image() != nullptr : range_.begin == 0) return whole;
    views_.resize(storage_->team().members.size());
    std::unique_ptr<Allocation>& view = views_[member.index()];
    if (!view) {
        view = image_ ? member.view_as_image(whole, range_.begin, *image_) : whole.view(range_);
    }
    return *view;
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

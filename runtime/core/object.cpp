#include "runtime/core/object.hpp"

#include <array>
#include <deque>
#include <mutex>

namespace yoke::runtime {
namespace {

/// Chunks double in size, so a look-up tests few address ranges.
class HandleTable {
public:
    Handle* take() {
        const std::scoped_lock lock(mutex_);
        if (free_.size() < quarantine) grow();
        Handle* handle = free_.front();
        free_.pop_front();
        return handle;
    }

    void give_back(Handle* handle) {
        const std::scoped_lock lock(mutex_);
        free_.push_back(handle);
    }

    const Handle* find(const void* pointer) const {
        for (std::size_t index = 0; index < chunks_.size(); ++index) {
            const Handle* chunk = chunks_[index].load(std::memory_order_acquire);
            if (!chunk) break;
            const std::uintptr_t offset =
                reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(chunk);
            if (offset < chunk_size(index) * sizeof(Handle) && offset % sizeof(Handle) == 0) {
                return chunk + offset / sizeof(Handle);
            }
        }
        return nullptr;
    }

private:
    /// A released handle is not reused before this many others have been made.
    static constexpr std::size_t quarantine = 1024;

    static std::size_t chunk_size(std::size_t index) { return 2 * quarantine << index; }

    void grow() {
        const std::size_t size = chunk_size(chunk_count_);
        auto* chunk = new Handle[size];
        for (std::size_t i = size; i-- > 0;) {
            chunk[i].dispatch = dispatch_table();
            free_.push_front(chunk + i);
        }
        chunks_.at(chunk_count_++).store(chunk, std::memory_order_release);
    }

    std::mutex mutex_;
    std::array<std::atomic<Handle*>, 32> chunks_{};
    std::size_t chunk_count_ = 0;
    std::deque<Handle*> free_;
};

HandleTable& handles() {
    static auto* const table = new HandleTable;
    return *table;
}

/// Guards the steps between no application reference and one: a query can hand out an object that
/// only the platform still holds, and the application may retain it.
std::mutex first_reference_mutex;

}  // namespace

Object* find_object(const void* handle, ObjectKind kind) {
    const Handle* found = handles().find(handle);
    return found && found->kind.load(std::memory_order_acquire) == kind ? found->object : nullptr;
}

Object::~Object() {
    withdraw_handle();
}

void Object::withdraw_handle() {
    if (!handle_) return;
    handle_->kind = ObjectKind::none;
    handles().give_back(handle_);
    handle_ = nullptr;
}

Handle* Object::publish(ObjectKind kind) {
    handle_ = handles().take();
    held_for_application_ = shared_from_this();
    api_references_ = 1;
    handle_->object = this;
    handle_->kind.store(kind, std::memory_order_release);
    return handle_;
}

void Object::retain() {
    for (std::uint32_t count = api_references_; count > 0;) {
        if (api_references_.compare_exchange_weak(count, count + 1)) return;
    }
    const std::scoped_lock lock(first_reference_mutex);
    if (!held_for_application_) held_for_application_ = shared_from_this();
    ++api_references_;
}

bool Object::release() {
    for (std::uint32_t count = api_references_; count > 1;) {
        if (api_references_.compare_exchange_weak(count, count - 1)) return true;
    }
    Ref<Object> last;  // Outlives the lock: destructors call the application.
    const std::scoped_lock lock(first_reference_mutex);
    if (api_references_ == 0) return false;
    if (--api_references_ == 0) last = std::move(held_for_application_);
    return true;
}

}  // namespace yoke::runtime

#pragma once

#include "runtime/core/context.hpp"
#include "runtime/memory/storage.hpp"

namespace yoke::runtime {

/// A buffer or a sub-buffer: a range of a Storage. An Image is one too.
class Buffer : public Object {
public:
    using ApiHandle = cl_mem;
    static constexpr ObjectKind kind = ObjectKind::buffer;
    static constexpr cl_int invalid_code = CL_INVALID_MEM_OBJECT;

    struct Mapping {
        std::byte* pointer = nullptr;
        scheduler::Extent extent;
        scheduler::Layout layout;  ///< In the storage.
        bool for_writing = false;
        /// Set by the map command under the storage's lock, unless that fails.
        std::shared_ptr<bool> is_open = std::make_shared<bool>(false);
    };

    /// The arguments are as clCreateBuffer's, and valid.
    Buffer(Context& context, cl_mem_flags flags, std::uint64_t size_bytes, void* host_pointer,
           std::vector<cl_mem_properties> properties);
    Buffer(Buffer& parent, cl_mem_flags flags, scheduler::Range range);
    ~Buffer() override;

    Context& context() const { return *context_; }
    Buffer* parent() const { return parent_.get(); }
    Storage& storage() const { return *storage_; }
    scheduler::Range range() const { return range_; }
    std::uint64_t size_bytes() const { return range_.size(); }
    cl_mem_flags flags() const { return flags_; }
    const std::vector<cl_mem_properties>& properties() const { return properties_; }
    DestructorCallbacks& destructor_callbacks() { return destructor_callbacks_; }
    /// Null unless this is an Image.
    const ImageShape* image() const { return image_.get(); }

    /// What a kernel on `member` takes for this buffer, which the member's window must cover. Null
    /// if there is no free room for view_cost_bytes(). This and note_use() need the StorageLock.
    Allocation* argument_on(Member& member, const Execution& execution);
    /// What that takes of the member's memory, beyond the window: a driver may copy an image.
    std::uint64_t view_cost_bytes(const Member& member) const;
    bool has_view_on(const Member& member) const;
    void note_use(const Ticket& launch);

    void add_mapping(const Mapping& mapping);
    /// Forgets and returns a mapping of that pointer, if there is one.
    std::optional<Mapping> take_mapping(const void* pointer);
    std::size_t mapping_count() const;

protected:
    /// For an image that has the storage to itself, and for one over a buffer.
    Buffer(Context& context, std::shared_ptr<Storage> storage, cl_mem_flags flags,
           std::vector<cl_mem_properties> properties);
    Buffer(Buffer& parent, const ImageShape& image, cl_mem_flags flags,
           std::vector<cl_mem_properties> properties);

private:
    Ref<Context> context_;
    Ref<Buffer> parent_;
    std::shared_ptr<Storage> storage_;
    scheduler::Range range_;
    cl_mem_flags flags_;
    std::vector<cl_mem_properties> properties_;
    std::unique_ptr<const ImageShape> image_;
    std::vector<std::shared_ptr<Lease>> views_;  ///< Of the storage, by member index.
    DestructorCallbacks destructor_callbacks_;
    mutable std::mutex mappings_mutex_;
    std::vector<Mapping> mappings_;
};

}  // namespace yoke::runtime

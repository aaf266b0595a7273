#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

namespace yoke::runtime {

template <class T>
using Ref = std::shared_ptr<T>;

enum class ObjectKind : std::uint8_t {
    none,
    context,
    queue,
    buffer,
    image,
    sampler,
    program,
    kernel,
    event,
    operation
};

class Object;

/// What an application's handle points to. These are never freed, and are reused late, so that a
/// stale handle gets an error instead of a crash.
struct Handle {
    const void* dispatch = nullptr;  ///< The loader reads this.
    std::atomic<ObjectKind> kind{ObjectKind::none};
    Object* object = nullptr;
};

/// The table through which the loader calls the platform.
const void* dispatch_table();

/// Null unless `handle` is a live handle of that kind. Safe for any pointer value.
Object* find_object(const void* handle, ObjectKind kind);

/// An API object. It lives while the application or the platform refers to it, and the two kinds of
/// reference are counted apart.
class Object : public std::enable_shared_from_this<Object> {
public:
    Object() = default;
    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;
    virtual ~Object();

    /// Gives the object a handle, and the application its first reference.
    Handle* publish(ObjectKind kind);

    Handle* handle() const { return handle_; }
    std::uint32_t api_references() const { return api_references_; }

    void retain();

    /// False if the application held no reference. The object may be gone afterwards.
    bool release();

protected:
    /// For a destructor that calls the application, which must not find the object any more.
    void withdraw_handle();

private:
    Handle* handle_ = nullptr;
    std::atomic<std::uint32_t> api_references_{0};
    Ref<Object> held_for_application_;
};

template <class T>
Ref<T> ref_to(T& object) {
    return std::static_pointer_cast<T>(object.shared_from_this());
}

/// `T` names its `ApiHandle` type and its `kind`.
template <class T>
typename T::ApiHandle handle_of(const T& object) {
    return reinterpret_cast<typename T::ApiHandle>(object.handle());
}

template <class T>
typename T::ApiHandle publish(const Ref<T>& object) {
    return reinterpret_cast<typename T::ApiHandle>(object->publish(T::kind));
}

}  // namespace yoke::runtime

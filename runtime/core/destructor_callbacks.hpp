#pragma once

#include <functional>
#include <mutex>
#include <vector>

namespace yoke::runtime {

class DestructorCallbacks {
public:
    void add(std::function<void()> callback) {
        const std::scoped_lock lock(mutex_);
        callbacks_.push_back(std::move(callback));
    }

    /// For the owner's destructor, when nobody can add any more.
    bool empty() const { return callbacks_.empty(); }

    /// A function that runs them all, the last added first.
    std::function<void()> take() {
        return [callbacks = std::move(callbacks_)] {
            for (auto callback = callbacks.rbegin(); callback != callbacks.rend(); ++callback) {
                (*callback)();
            }
        };
    }

private:
    std::mutex mutex_;
    std::vector<std::function<void()>> callbacks_;
};

}  // namespace yoke::runtime

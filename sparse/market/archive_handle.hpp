#pragma once

#include <archive.h>

#include <exception>
#include <memory>
#include <new>
#include <string>
#include <utility>

#include "sparse/market/fault.hpp"

namespace yoke::sparse::market {

/// Owns a libarchive reader or writer, and carries its callbacks' exceptions across the C frames.
/// Declare it after whatever the callbacks use, since freeing it may call them.
class ArchiveHandle {
public:
    /// `action` starts the message of each of libarchive's own errors.
    ArchiveHandle(archive* handle, std::string action)
        : action_(std::move(action)), handle_(handle, archive_free) {
        if (handle == nullptr) throw std::bad_alloc();
    }

    archive* get() const { return handle_.get(); }

    /// Runs the body of a callback, which returns a number of bytes.
    la_ssize_t guarded(auto&& body) noexcept {
        try {
            return static_cast<la_ssize_t>(body());
        } catch (...) {
            failure_ = std::current_exception();
            return ARCHIVE_FATAL;
        }
    }

    /// Passes on the result of a call that succeeded. The first failure is final, and is thrown
    /// again by each later check.
    la_ssize_t check(la_ssize_t result) {
        if (!failure_ && result < 0 && result != ARCHIVE_WARN) {
            const char* reason = archive_error_string(get());
            failure_ = std::make_exception_ptr(
                Fault(reason != nullptr ? action_ + ": " + reason : action_));
        }
        if (failure_) std::rethrow_exception(failure_);
        return result;
    }

private:
    std::string action_;
    std::exception_ptr failure_;
    std::unique_ptr<archive, int (*)(archive*)> handle_;
};

}  // namespace yoke::sparse::market

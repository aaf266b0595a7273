// Deciding who runs a call: the device, or the program's own BLAS.

#pragma once

#include <atomic>

#include "blas/classic/netlib/signature.hpp"

namespace yoke::blas::netlib {

/// What has been learnt about one symbol. It needs no constructor, so other libraries' may call it.
struct Symbol {
    std::atomic<void*> own{nullptr};
    std::atomic<bool> has_searched{false};
    std::atomic<bool> has_error_handler{false};
    /// `own`, once it is known that calls that cannot pay may go there unchecked.
    std::atomic<void*> shortcut{nullptr};
};

/// While one lives, its thread's calls come from inside another, and stay off the device.
class Nesting {
public:
    explicit Nesting(bool is_active = true);
    Nesting(const Nesting&) = delete;
    ~Nesting();

private:
    bool was_nested_;
};

struct Verdict {
    void* own = nullptr;  ///< If it is not null, the caller must pass the call on to it.
    bool was_meant_for_device = false;
    std::complex<double> result = 0;
};

Verdict dispatch(const Signature& signature, Symbol& symbol, void* const* arguments);

}  // namespace yoke::blas::netlib

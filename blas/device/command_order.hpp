#pragma once

#include <functional>
#include <vector>

#include "blas/device/workspace.hpp"

namespace yoke::blas {

/// Makes several commands behave as the one that a submission asks for, on any kind of queue.
class CommandOrder {
public:
    CommandOrder(const Submission& submission, Workspace& workspace);

    /// A buffer of undefined contents, for the commands that are added from now on.
    cl_mem borrow(Index size_bytes);

    /// `enqueue` must enqueue one command as it is told.
    void add(const std::function<void(const Submission&)>& enqueue);

    /// Gives the caller its event.
    void finish();

private:
    Submission submission_;
    Workspace& workspace_;
    bool is_in_order_;
    bool has_commands_ = false;
    Owned<cl_event> last_;
    std::vector<Workspace::Buffer> borrowed_;
};

}  // namespace yoke::blas

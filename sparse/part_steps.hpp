#pragma once

#include "sparse/product.hpp"

namespace yoke::sparse {

/// Adds the launches with which one kind of member multiplies by one shard's parts. The call's
/// first operands are x and y, and its scratch buffer is for carries.
class PartSteps {
public:
    PartSteps(const Member& member, const Product& product, const Allotment& rows, Index tile,
              std::vector<blas::Step>& steps)
        : member_(member), product_(product), rows_(rows), tile_(tile), steps_(steps) {}

    /// y = beta y
    void add_scaling();
    void add(const Part& part, const blas::Argument& store);

private:
    blas::Program program_for(const char* text, const Part& part) const;
    void add_step(const blas::Program& program, const char* kernel, const Part& part,
                  const blas::Argument& store, Index group, Index groups);
    void add_batches(blas::Program& program, const char* kernel, const Part& part,
                     const blas::Argument& store);

    const Member& member_;
    const Product& product_;
    const Allotment& rows_;
    Index tile_;
    std::vector<blas::Step>& steps_;
    bool has_applied_beta_ = false;
};

}  // namespace yoke::sparse

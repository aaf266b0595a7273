#pragma once

#include "runtime/core/index_reader.hpp"

namespace yoke::runtime {

/// What a launch's footprints depend on. It keeps neither the launch nor its buffers alive.
class FootprintFinder {
public:
    explicit FootprintFinder(const Launch& launch);

    /// One for each of the launch's storages.
    std::vector<scheduler::BufferFootprint> find(
        const compiler::KernelSummary& summary, const scheduler::GroupBox& groups,
        const compiler::IndexReader& read_indices = {}) const;

    /// The storages' names, from the arguments that point into them.
    const std::vector<std::string>& names() const { return names_; }

private:
    struct Argument {
        std::vector<std::byte> value;
        scheduler::Range range;  ///< Empty unless it is a buffer or an image.
        std::size_t storage = 0;
        compiler::ImageLayout image;
    };

    scheduler::LaunchShape shape_;
    Ref<const OperationCall> call_;
    std::vector<Argument> arguments_;
    std::vector<scheduler::BufferFootprint> untouched_;
    std::vector<std::string> names_;
};

}  // namespace yoke::runtime

// Where expressions run, what they cost, and how they fail.

#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#define YOKE_ALGEBRA_API __attribute__((visibility("default")))

struct _cl_command_queue;

namespace yoke::algebra {

using Index = std::int64_t;

/// The most rows, columns or sparse entries. A matrix may have their product of elements.
inline constexpr Index max_extent = (Index{1} << 31) - (Index{1} << 24);

struct Shape {
    Index rows = 0;
    Index columns = 0;

    Index size() const { return rows * columns; }
    bool operator==(const Shape&) const = default;
};

class YOKE_ALGEBRA_API Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The kind of processor that kernels are laid out for. Either kind runs anywhere.
enum class Target { lead_member, cpu, gpu };

/// Runs everything from now on in an in-order `cl_command_queue`. Matrices that were stored in
/// another can only be read. Without this call the library makes a queue on Yoke, or else on the
/// first platform that has a device.
YOKE_ALGEBRA_API void use_queue(_cl_command_queue* queue);

YOKE_ALGEBRA_API void set_target(Target target);

/// Waits for all that has been evaluated.
YOKE_ALGEBRA_API void finish();

/// Releases plans, kernels and spare buffers.
YOKE_ALGEBRA_API void clear_cache();

/// Totals for the queue that is in use.
struct Statistics {
    Index plans_made = 0;
    Index plans_reused = 0;
    Index kernels_built = 0;
    Index launches = 0;
    Index library_calls = 0;
    Index buffers_made = 0;
    Index bytes_allocated = 0;  ///< Of those buffers.
    Index bytes_uploaded = 0;
    Index bytes_downloaded = 0;
};

YOKE_ALGEBRA_API Statistics statistics();

/// What an evaluation would do.
struct Explanation {
    struct Task {
        std::string name;
        std::string mapping;
        std::vector<std::string> fused;  ///< The operations that it does, first to last.
        Index bytes_read = 0;            ///< The size of the stored matrices that it reads.
        Index bytes_written = 0;
    };

    std::vector<Task> tasks;
    Index peak_bytes = 0;  ///< Of results and temporaries.
    std::string text;
    std::string graphviz;
    std::string source;  ///< OpenCL C.
};

}  // namespace yoke::algebra

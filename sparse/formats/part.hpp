#pragma once

#include "blas/device/member.hpp"
#include "blas/device/opencl.hpp"
#include "sparse/host/rows.hpp"

namespace yoke::sparse {

using blas::Member;

/// Formats that share a layout and kernels.
enum class Family { diagonal, sliced, tiles };

inline Family family_of(Format format) {
    using enum Format;
    if (format == dia || format == bdia) return Family::diagonal;
    return format == csr || format == coo || format == bcsr ? Family::tiles : Family::sliced;
}

inline bool is_blocked(Format format) {
    return format == Format::bcsr || format == Format::bell || format == Format::sbell;
}

struct Block {
    Index rows = 1;
    Index columns = 1;

    Index area() const { return rows * columns; }
};

/// The steps of a sliced or diagonal part whose loads a GPU's lane has in flight together.
inline Index batch_steps(double block_area) {
    return block_area > 4 ? 1 : block_area > 1 ? 2 : 4;
}

/// Which entries a part takes from what the parts before it have left, and how it stores them.
struct Recipe {
    Format format = Format::csr;
    Block block;
    Index least_fill = 1;  ///< Emptier blocks are left.
    /// ELL leaves what a longer row has over. Other sliced formats leave all of that row.
    Index longest = INT64_MAX;
    std::vector<std::int32_t> diagonals;  ///< Each a column less its row, rising.
    std::string reason;
    double scattered_share = 0;  ///< As Sample gives it.
};

/// What a product with a part has to do.
struct Workload {
    double bytes = 0;    ///< Of the part, and of y.
    double values = 0;   ///< With padding.
    double indices = 0;  ///< The same.
    double rows = 0;
    double serial_steps = 0;  ///< Of the busiest work-item on a GPU.
    double scattered = 0;     ///< Reads of x that share no cache line with their neighbours'.
};

/// Where parts are put, and whose caches and lanes they should suit.
struct Target {
    cl_context context;
    cl_command_queue queue;
    Precision precision;
    const Member& member;

    Index value_bytes() const { return blas::element_bytes(precision); }
    /// The lanes that are stored together.
    Index slice() const { return member.is_cpu ? 8 : 32; }
    /// How far sorting may move a row.
    static constexpr Index window = 2048;
    /// How many lanes share each row, so that few rows still fill a GPU and the longest does not
    /// end long after the others. Lengths count blocks.
    Index ways(double rows, double mean_length, double longest, Block block) const;
    /// The most entries of a long row that one tile takes.
    Index longest_piece(const Rows& rows, Index tile) const;
};

/// A term of a cocktail, on the device. The kernels explain the layouts.
struct Part {
    /// From `values` on, these are offsets of arrays in the store, but for `run_count`.
    struct Places {
        cl_long rows = 0;  ///< Of blocks.
        cl_long count = 0;
        cl_long width = 0;
        cl_long values = 0;
        cl_long indices = 0;
        cl_long starts = 0;
        cl_long firsts = 0;
        cl_long row_list = 0;
        cl_long runs = 0;
        cl_long run_count = 0;
        cl_long tops = 0;
    };

    bool visits_all_rows() const { return recipe.format != Format::coo && !lists_rows; }
    std::string details() const;

    Recipe recipe;
    blas::Owned<cl_mem> store;
    Index bytes = 0;
    Places places;
    Index slice = 1;  ///< Or the size of a tile.
    Index ways = 1;
    Index carries = 0;
    bool is_narrow = false;
    bool is_sorted = false;
    bool lists_rows = false;
    Workload workload;
};

/// Lays out a part's arrays in one buffer, and maps it for filling.
class StoreWriter {
public:
    /// A blocked part's `tops`, as tops_of() gives them, are stored too.
    StoreWriter(const Target& target, Part& part, std::span<const std::uint32_t> tops = {})
        : target_(target), part_(part), tops_(tops) {}
    ~StoreWriter();
    StoreWriter(const StoreWriter&) = delete;
    StoreWriter& operator=(const StoreWriter&) = delete;

    /// Returns the array's offset. All come before `open`.
    cl_long reserve(Index bytes);
    /// The contents are undefined.
    void open();

    template <class T>
    T* at(cl_long offset) const {
        return reinterpret_cast<T*>(memory_ + offset);
    }

    template <class T>
    void put(cl_long offset, const std::vector<T>& items) const {
        std::ranges::copy(items, at<T>(offset));
    }

private:
    const Target& target_;
    Part& part_;
    std::span<const std::uint32_t> tops_;
    std::byte* memory_ = nullptr;
};

/// Stores what the recipe takes of `rows`, and leaves the rest there. The first part of a cocktail
/// should visit every row.
Part make_part(const Target& target, const Recipe& recipe, Rows& rows, bool is_first);

// Each fills in a part whose recipe is set. `marks` has a byte for each entry, to set if it is
// taken.
void store_diagonals(const Target& target, const Rows& rows, Part& part,
                     std::vector<std::uint8_t>& marks);
void store_slices(const Target& target, const Rows& rows, Part& part, StoreWriter& store);
void store_tiles(const Target& target, const Rows& rows, Part& part, StoreWriter& store,
                 bool may_skip_rows);

/// The entries that a sliced part keeps of a row.
inline Index kept_length(const Recipe& recipe, Index length) {
    return length <= recipe.longest ? length : recipe.format == Format::ell ? recipe.longest : 0;
}

}  // namespace yoke::sparse

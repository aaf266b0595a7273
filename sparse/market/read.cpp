// Finds the matrix in a file or an archive, and gives each fault its place.

#include <algorithm>

#include "sparse/market/entries.hpp"
#include "sparse/market/fields.hpp"
#include "sparse/market/input_file.hpp"
#include "sparse/market/memory_limit.hpp"
#include "sparse/market/symmetry.hpp"
#include "sparse/market/tar_reader.hpp"

namespace yoke::sparse {
namespace market {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_name_bytes = 120;

struct Contents {
    Triplets matrix;
    MarketForm form;
};

Contents read_text(Source& source, const std::string& name) {
    Lines lines(source);
    std::optional<std::int64_t> blamed_line;
    const auto error = [&](std::string_view cause) {
        return located(name, blamed_line.value_or(std::max<std::int64_t>(lines.number(), 1)),
                       cause);
    };
    try {
        const Header header = read_header(lines);
        require_room(header, source.most_bytes(), memory_limit_bytes());
        Triplets matrix = read_entries(lines, header);
        blamed_line = header.banner_line;
        expand(matrix, header.form.symmetry);
        return {std::move(matrix), header.form};
    } catch (const Fault& fault) {
        throw error(fault.what());
    } catch (const std::bad_alloc&) {
        throw error("there is not enough free memory for the matrix");
    }
}

/// macOS keeps a file's attributes in ._NAME.
bool is_matrix_file(const fs::path& name) {
    return lower_case(name.extension().native()) == ".mtx" &&
           !name.filename().native().starts_with("._");
}

/// The collection keeps right-hand sides and the like beside NAME/NAME.mtx.
bool is_main_file(const fs::path& name) {
    return name.stem() == name.parent_path().filename();
}

/// The files of an archive that have the best claim to be its matrix.
class Candidates {
public:
    /// Whether this file is now the only one.
    bool offer(const std::string& name) {
        if (are_main_ && !is_main_file(name)) return false;
        if (!are_main_ && is_main_file(name)) {
            *this = {};
            are_main_ = true;
        }
        if (count_ < most_listed) list_ += (count_ ? ", " : "") + excerpt(name, most_name_bytes);
        return ++count_ == 1;
    }

    void require_one() const {
        if (count_ == 0) throw Fault("the archive holds no .mtx file");
        if (count_ > 1)
            throw Fault("the archive holds " + std::to_string(count_) +
                        " matrices; unpack it and choose one of " + list_ +
                        (count_ > most_listed ? ", ..." : ""));
    }

private:
    static constexpr std::size_t most_listed = 8;

    bool are_main_ = false;
    std::size_t count_ = 0;
    std::string list_;
};

/// A stream cannot be rewound, so each file is read as soon as it is the best so far. Its fault
/// counts only if it is still the best at the end.
Contents read_archive(Source& source, const std::string& archive_name) {
    TarReader tar(source);
    Candidates candidates;
    Contents contents;
    std::exception_ptr failure;
    while (const auto name = tar.next_file()) {
        if (!is_matrix_file(*name) || !candidates.offer(*name)) continue;
        contents = {};
        failure = nullptr;
        try {
            contents = read_text(tar, archive_name + "(" + printable(*name, most_name_bytes) + ")");
        } catch (const std::runtime_error&) {
            failure = std::current_exception();
        }
    }
    candidates.require_one();
    if (failure) std::rethrow_exception(failure);
    return contents;
}

Contents read_file(const fs::path& path) {
    try {
        InputFile file(path);
        return starts_tar(file.peek()) ? read_archive(file, path) : read_text(file, path);
    } catch (const Fault& fault) {
        throw located(path.native(), 0, fault.what());
    }
}

}  // namespace
}  // namespace market

Triplets read_matrix_market(const std::filesystem::path& path, MarketForm* form) {
    market::Contents contents = market::read_file(path);
    if (form != nullptr) *form = contents.form;
    return std::move(contents.matrix);
}

}  // namespace yoke::sparse

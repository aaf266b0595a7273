// Plain lines are parsed in place. Any other line goes to `parse_any`, which knows every spelling
// and every fault, so the quick path only has to be right about what it accepts.

#include "sparse/market/entries.hpp"

#include <fast_float/fast_float.h>
#include <sys/mman.h>

#include <cmath>

#include "sparse/market/fault.hpp"
#include "sparse/market/fields.hpp"

namespace yoke::sparse::market {
namespace {

/// Indices start at 0.
struct Entry {
    std::int64_t row = 0;
    std::int64_t column = 0;
    std::array<double, 2> value{1, 0};
};

/// Asks for huge pages, since faulting in small ones takes about as long as parsing.
template <class Item>
void reserve(std::vector<Item>& items, std::int64_t count) {
    constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;
    items.reserve(static_cast<std::size_t>(count));
    void* start = items.data();
    std::size_t size_bytes = items.capacity() * sizeof(Item);
    if (std::align(huge_page_bytes, huge_page_bytes, start, size_bytes) != nullptr)
        ::madvise(start, size_bytes - size_bytes % huge_page_bytes, MADV_HUGEPAGE);
}

// These rely on the '\n' that ends every line to stop them.

void skip_spaces(const char*& at) {
    while (*at == ' ' || *at == '\t') ++at;
}

/// Whether a field may end here. What follows is checked by whoever reads on.
bool ends_field(const char* at) {
    return static_cast<unsigned char>(*at) <= ' ';
}

bool take_index(const char*& at, std::int64_t count, std::int64_t& index) {
    skip_spaces(at);
    const char* const start = at;
    std::uint64_t number = 0;
    for (unsigned digit = 0; (digit = static_cast<unsigned char>(*at) - unsigned{'0'}) < 10; ++at)
        number = number * 10 + digit;
    index = static_cast<std::int64_t>(number - 1);
    // Few digits cannot have wrapped around, and none make 0.
    return at - start < 19 && number - 1 < static_cast<std::uint64_t>(count) && ends_field(at);
}

bool take_value(const char*& at, const char* end, double& value) {
    skip_spaces(at);
    if (*at == '+' && at[1] != '-') ++at;
    const auto [stop, error] = fast_float::from_chars(at, end, value);
    at = stop;
    return error == std::errc{} && ends_field(at) && std::isfinite(value);
}

class EntryReader {
public:
    EntryReader(Lines& lines, const Header& header)
        : lines_(lines),
          header_(header),
          array_row_(first_stored_row(header.form.symmetry, 0)),
          matrix_{.rows = header.rows, .columns = header.columns, .is_complex = header.is_complex} {
        reserve(matrix_.row, header.most_expanded());
        reserve(matrix_.column, header.most_expanded());
        reserve(matrix_.values, header.most_expanded() * (header.is_complex ? 2 : 1));
    }

    Triplets read() && {
        for (std::int64_t count = 0; count < header_.entries;) {
            const std::string_view text = lines_.peek();
            if (text.empty())
                throw Fault("the file ends after " + std::to_string(count) + " of its " +
                            std::to_string(header_.entries) + " entries");
            Entry entry;
            if (const std::size_t size_bytes = parse_plain(text, entry))
                lines_.advance(size_bytes);
            else if (!parse_any(*lines_.next(), entry))
                continue;
            add(entry);
            ++count;
        }
        require_end();
        return std::move(matrix_);
    }

private:
    /// The length of the first line of `text`, or 0 if it is not a plain, valid entry.
    [[gnu::flatten]] std::size_t parse_plain(std::string_view text, Entry& entry) const {
        const char* at = text.data();
        if (header_.index_fields > 0 && !take_index(at, header_.rows, entry.row)) return 0;
        if (header_.index_fields > 1 && !take_index(at, header_.columns, entry.column)) return 0;
        for (int part = 0; part < header_.value_fields; ++part)
            if (!take_value(at, text.data() + text.size(), entry.value[part])) return 0;
        if (!suits_field(entry.value[0])) return 0;
        for (; *at != '\n'; ++at)
            if (!is_blank(*at)) return 0;
        return at + 1 - text.data();
    }

    /// False for a blank line or a comment.
    [[gnu::noinline]] bool parse_any(std::string_view line, Entry& entry) const {
        const Fields fields(line);
        if (fields.count == 0) return false;
        const int indices = header_.index_fields;
        const std::size_t wanted = indices + header_.value_fields;
        if (fields.count != wanted) fields.require(wanted, field_names());
        if (indices > 0) entry.row = parse_whole(fields.words[0], "row", 1, header_.rows) - 1;
        if (indices > 1)
            entry.column = parse_whole(fields.words[1], "column", 1, header_.columns) - 1;
        for (int part = 0; part < header_.value_fields; ++part)
            entry.value[part] = parse_real(fields.words[indices + part], "value");
        if (!suits_field(entry.value[0]))
            throw Fault("the value " + excerpt(fields.words[indices]) + " is not an " +
                        (header_.is_unsigned ? "unsigned " : "") +
                        "integer, as the banner says it is");
        return true;
    }

    std::string field_names() const {
        constexpr std::array indices{"", "row, ", "row, column, "};
        constexpr std::array values{"", "value, ", "real part, imaginary part, "};
        const auto names =
            std::string(indices[header_.index_fields]) + values[header_.value_fields];
        return names.substr(0, names.size() - 2);
    }

    bool suits_field(double value) const {
        if (header_.form.field != Field::integer) return true;
        return std::isfinite(value) && value == std::trunc(value) &&
               (value >= 0 || !header_.is_unsigned);
    }

    void add(Entry& entry) {
        if (header_.form.layout == Layout::array) place_in_array(entry);
        if (entry.row == entry.column) check_diagonal(entry);
        matrix_.row.push_back(static_cast<std::int32_t>(entry.row));
        matrix_.column.push_back(static_cast<std::int32_t>(entry.column));
        matrix_.values.push_back(entry.value[0]);
        if (header_.is_complex) matrix_.values.push_back(entry.value[1]);
    }

    void place_in_array(Entry& entry) {
        entry.row = array_row_;
        entry.column = array_column_;
        if (++array_row_ == header_.rows)
            array_row_ = first_stored_row(header_.form.symmetry, ++array_column_);
    }

    void check_diagonal(const Entry& entry) const {
        const auto [real, imaginary] = entry.value;
        if (header_.form.symmetry == Symmetry::skew_symmetric && (real != 0 || imaginary != 0))
            throw Fault("the diagonal of a skew-symmetric matrix is zero, but entry " +
                        position(entry.row, entry.column) + " is not");
        if (header_.form.symmetry == Symmetry::hermitian && imaginary != 0)
            throw Fault("the diagonal of a hermitian matrix is real, but entry " +
                        position(entry.row, entry.column) + " is not");
    }

    void require_end() {
        while (const auto line = lines_.next())
            if (const Fields fields(*line); fields.count != 0)
                throw Fault("the header claims " + std::to_string(header_.entries) +
                            " entries, but more follow: " + excerpt(fields.text));
    }

    Lines& lines_;
    const Header header_;
    std::int64_t array_row_;
    std::int64_t array_column_ = 0;
    Triplets matrix_;
};

}  // namespace

Triplets read_entries(Lines& lines, const Header& header) {
    return EntryReader(lines, header).read();
}

}  // namespace yoke::sparse::market

#include "sparse/market/header.hpp"

#include <algorithm>
#include <cmath>

#include "sparse/market/fault.hpp"
#include "sparse/market/fields.hpp"

namespace yoke::sparse::market {
namespace {

using namespace std::string_view_literals;

/// Up to here a count is exact as a double.
constexpr std::int64_t most_entries = std::int64_t{1} << 53;

/// In the order of `Symmetry`.
constexpr std::array symmetry_names{"general"sv, "symmetric"sv, "skew-symmetric"sv, "hermitian"sv};

void refuse_other_encodings(std::string_view first_line) {
    constexpr std::string_view wide = "the file is UTF-16 or UTF-32; save it as UTF-8 or ASCII";
    constexpr std::pair<std::string_view, std::string_view> signatures[] = {
        {"\xff\xfe", wide},
        {"\xfe\xff", wide},
        {"%\0"sv, wide},
        {"\0%"sv, wide},
        {"\0\0\xfe\xff"sv, wide},
        {"BZh", "the file is compressed with bzip2; unpack it first"},
        {"\xfd\x37zXZ", "the file is compressed with xz; unpack it first"},
        {"\x28\xb5\x2f\xfd", "the file is compressed with zstd; unpack it first"},
        {"PK\x03\x04", "the file is a zip archive; unpack it first"},
        {"MATLAB ", "this is a MATLAB file; use the matrix's Matrix Market file"}};
    for (const auto& [signature, cause] : signatures)
        if (first_line.starts_with(signature)) throw Fault(std::string(cause));
}

/// Their third line starts with a type such as RUA. `text` starts at the second.
bool is_harwell_boeing(std::string_view text) {
    const std::string_view third = text.substr(text.find('\n') + 1);
    const Fields fields(third.substr(0, third.find('\n')));
    const std::string type = lower_case(fields.words[0]);
    return fields.count >= 4 && type.size() == 3 && type.find_first_of("rcpiq") == 0 &&
           type.find_first_of("suhzr", 1) == 1 && type.find_first_of("ae", 2) == 2;
}

/// The banner's words after "%%MatrixMarket", in lower case.
std::string find_banner(Lines& lines) {
    constexpr std::string_view keyword = "matrixmarket";
    bool has_comments = false;
    while (auto line = lines.next()) {
        if (lines.number() == 1) refuse_other_encodings(*line);
        while (line->starts_with("\xef\xbb\xbf")) line->remove_prefix(3);
        const std::size_t start = std::min(line->find_first_not_of("% \t"), line->size());
        const std::string text = lower_case(line->substr(start));
        const bool is_comment = line->find('%') < start;
        if (is_comment && text.starts_with(keyword)) return text.substr(keyword.size());
        has_comments |= is_comment;
        if (Fields(*line).count == 0) continue;

        const std::string found = excerpt(*line);
        if (is_harwell_boeing(lines.peek()))
            throw Fault(
                "this is a Harwell-Boeing or Rutherford-Boeing file; use the matrix's Matrix "
                "Market file");
        throw Fault(
            "expected a banner such as '%%MatrixMarket matrix coordinate real general' but found " +
            found);
    }
    throw Fault(has_comments ? "the file has no '%%MatrixMarket' banner" : "the file is empty");
}

/// The place of `word` among `choices`.
template <std::size_t count>
std::size_t choose(std::string_view word, const std::string& name,
                   const std::array<std::string_view, count>& choices) {
    const auto found = std::ranges::find(choices, word);
    if (found != choices.end()) return found - choices.begin();
    std::string cause = "unknown " + name + " " + excerpt(word) + "; the choices are ";
    for (const std::string_view choice : choices)
        cause.append(choice).append(choice == choices.back() ? "" : ", ");
    throw Fault(cause);
}

Header parse_banner(std::string_view banner) {
    if (banner.find_first_not_of("\r \t", banner.find('\r')) != banner.npos)
        throw Fault("lines end with a carriage return alone; save the file with LF or CRLF");
    const Fields fields(banner);
    fields.require(4, "object, layout, field and symmetry, after %%MatrixMarket");
    const auto& [object, layout, field, symmetry, unused] = fields.words;
    choose(object, "object", std::array{"matrix"sv, "vector"sv});
    choose(layout, "layout", std::array{"coordinate"sv, "array"sv});
    choose(field, "field",
           std::array{"real"sv, "double"sv, "integer"sv, "unsigned-integer"sv, "complex"sv,
                      "pattern"sv});

    Header header;
    MarketForm& form = header.form;
    form.symmetry = static_cast<Symmetry>(choose(symmetry, "symmetry", symmetry_names));
    if (layout == "array") form.layout = Layout::array;
    if (field.ends_with("integer")) form.field = Field::integer;
    if (field == "pattern") form.field = Field::pattern;
    header.is_complex = field == "complex";
    header.is_unsigned = field == "unsigned-integer";
    header.index_fields = object == "vector" ? 1 : 2;
    header.value_fields = field == "pattern" ? 0 : 1 + header.is_complex;

    if (field == "pattern" && layout == "array") throw Fault("an array cannot be a pattern");
    if (field == "pattern" && form.symmetry == Symmetry::skew_symmetric)
        throw Fault("a pattern has no signs, so it cannot be skew-symmetric");
    return header;
}

void parse_sizes(const Fields& fields, Header& header) {
    const bool is_array = header.form.layout == Layout::array;
    const std::size_t counts = is_array ? 0 : 1;
    // Some programs write a vector as they would a matrix of one column.
    if (header.index_fields == 1 && fields.count == 2 + counts && fields.words[1] == "1")
        header.index_fields = 2;
    const bool has_columns = header.index_fields == 2;
    fields.require(
        header.index_fields + counts,
        std::string(has_columns ? "rows, columns" : "rows") + (is_array ? "" : ", entries"));
    header.rows = parse_whole(fields.words[0], "number of rows", 0, most_rows);
    header.columns =
        has_columns ? parse_whole(fields.words[1], "number of columns", 0, most_rows) : 1;

    const Symmetry symmetry = header.form.symmetry;
    if (symmetry != Symmetry::general && header.rows != header.columns)
        throw Fault("a " + name_of(symmetry) + " matrix must be square, but this one is " +
                    std::to_string(header.rows) + " by " + std::to_string(header.columns));
    if (!is_array) {
        header.entries =
            parse_whole(fields.words[header.index_fields], "number of entries", 0, most_entries);
        return;
    }
    const std::int64_t height = header.rows - first_stored_row(symmetry, 0);
    header.entries =
        symmetry == Symmetry::general ? height * header.columns : height * (height + 1) / 2;
    header.index_fields = 0;
}

std::string megabytes(double bytes) {
    return std::to_string(std::llround(bytes / 1e6)) + " MB";
}

}  // namespace

std::int64_t Header::most_expanded() const {
    if (form.layout == Layout::array) return rows * columns;
    return form.symmetry == Symmetry::general ? entries : 2 * entries;
}

Header read_header(Lines& lines) {
    Header header = parse_banner(find_banner(lines));
    header.banner_line = lines.number();
    while (const auto line = lines.next()) {
        const Fields fields(*line);
        if (fields.count == 0) continue;
        parse_sizes(fields, header);
        return header;
    }
    throw Fault("the file ends before its size line");
}

void require_room(const Header& header, std::optional<std::int64_t> text_bytes,
                  std::int64_t memory_bytes) {
    // A field takes a digit and a separator at least.
    const std::int64_t least_line_bytes = 2 * (header.index_fields + header.value_fields);
    if (text_bytes && header.entries > *text_bytes / least_line_bytes)
        throw Fault("the header claims " + std::to_string(header.entries) +
                    " entries, but the file is too short to hold more than " +
                    std::to_string(*text_bytes / least_line_bytes));

    const double value_bytes = header.is_complex ? 16 : 8;
    const double needed_bytes = static_cast<double>(header.most_expanded()) * (8 + value_bytes) +
                                static_cast<double>(header.rows + header.columns) * value_bytes;
    if (needed_bytes > static_cast<double>(memory_bytes))
        throw Fault("a matrix of " + std::to_string(header.rows) + " by " +
                    std::to_string(header.columns) + " with " + std::to_string(header.entries) +
                    " entries needs " + megabytes(needed_bytes) +
                    " of memory with its vectors, but this process can have " +
                    megabytes(static_cast<double>(memory_bytes)));
}

std::string name_of(Symmetry symmetry) {
    return std::string(symmetry_names.at(static_cast<std::size_t>(symmetry)));
}

}  // namespace yoke::sparse::market

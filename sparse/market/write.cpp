// Spells a matrix, and packs the text as the file's name asks.

#include <charconv>

#include "sparse/market/fields.hpp"
#include "sparse/market/form_check.hpp"
#include "sparse/market/output_file.hpp"
#include "sparse/market/packing.hpp"

namespace yoke::sparse {
namespace market {
namespace {

constexpr int gzip_level = 6;

/// The largest double has 309 digits as an integer.
constexpr std::size_t most_number_bytes = 320;

class Speller {
public:
    /// Expects that `require_form` has passed.
    Speller(const Triplets& matrix, const MarketForm& form) : matrix_(matrix), form_(form) {
        // The format allows only complex files to say hermitian.
        if (form.symmetry == Symmetry::hermitian && !matrix.is_complex)
            form_.symmetry = Symmetry::symmetric;
        if (form.layout == Layout::array) cells_ = summed_cells(matrix);
    }

    void spell(Sink sink) {
        sink_ = std::move(sink);
        const bool is_array = form_.layout == Layout::array;
        text_ = std::string("%%MatrixMarket matrix ") + (is_array ? "array " : "coordinate ") +
                field_name() + " " + name_of(form_.symmetry) + "\n";
        put(matrix_.rows);
        put(matrix_.columns);
        if (is_array)
            put_array();
        else
            put_coordinates();
        sink_(text_);
    }

private:
    const char* field_name() const {
        if (form_.field == Field::natural) return matrix_.is_complex ? "complex" : "real";
        return form_.field == Field::integer ? "integer" : "pattern";
    }

    bool is_stored(std::size_t entry) const {
        return matrix_.row[entry] >= first_stored_row(form_.symmetry, matrix_.column[entry]);
    }

    void put_coordinates() {
        std::int64_t count = 0;
        for (std::size_t entry = 0; entry < matrix_.row.size(); ++entry) count += is_stored(entry);
        put(count);
        end_line();
        for (std::size_t entry = 0; entry < matrix_.row.size(); ++entry) {
            if (!is_stored(entry)) continue;
            put(matrix_.row[entry] + 1);
            put(matrix_.column[entry] + 1);
            Value value = value_of(matrix_, entry);
            // Duplicates there may have imaginary parts that cancel, which a reader would refuse.
            if (form_.symmetry == Symmetry::hermitian &&
                matrix_.row[entry] == matrix_.column[entry])
                value.imag(0);
            put_value(value);
            end_line();
        }
    }

    void put_array() {
        end_line();
        auto cell = cells_.begin();
        for (std::int64_t column = 0; column < matrix_.columns; ++column)
            for (auto row = first_stored_row(form_.symmetry, column); row < matrix_.rows; ++row) {
                const std::uint64_t key = key_of(row, column);
                while (cell != cells_.end() && cell->key < key) ++cell;
                put_value(cell != cells_.end() && cell->key == key ? cell->value : Value{});
                end_line();
            }
    }

    void put_value(Value value) {
        if (form_.field == Field::integer) put(value.real(), std::chars_format::fixed);
        if (form_.field == Field::natural) put(value.real());
        if (matrix_.is_complex) put(value.imag());
    }

    void put(auto number, auto... format) {
        char digits[most_number_bytes];
        text_.append(digits, std::to_chars(digits, std::end(digits), number, format...).ptr);
        text_ += ' ';
    }

    void end_line() {
        text_.back() = '\n';
        if (text_.size() < chunk_bytes) return;
        sink_(text_);
        text_.clear();
    }

    const Triplets& matrix_;
    MarketForm form_;
    std::vector<Cell> cells_;
    Sink sink_;
    std::string text_;
};

/// NAME/NAME.mtx for NAME.tar.gz, as in the collection.
std::string name_in_archive(const std::filesystem::path& path) {
    std::filesystem::path stem = path.stem();
    for (const char* extension : {".tar", ".mtx"})
        if (lower_case(stem.extension().native()) == extension) stem = stem.stem();
    // Such a name would be hidden, or would point out of the folder that it is unpacked in.
    const std::string name = stem.native().starts_with('.') ? "matrix" : stem.native();
    return name + "/" + name + ".mtx";
}

void write_file(const std::filesystem::path& path, Speller speller) {
    OutputFile file(path);
    const Sink to_file = [&](std::string_view bytes) { file.write(bytes); };
    const auto pack = [&](Packer&& packer) {
        speller.spell([&](std::string_view text) { packer.write(text); });
        packer.finish();
    };
    const std::string name = lower_case(path.native());
    if (name.ends_with(".tar.gz") || name.ends_with(".tgz")) {
        // A tar header comes first and holds the size. Spelling twice saves keeping the text.
        std::int64_t size_bytes = 0;
        speller.spell([&](std::string_view text) { size_bytes += std::ssize(text); });
        pack({to_file, gzip_level, name_in_archive(path), size_bytes});
    } else if (name.ends_with(".gz")) {
        pack({to_file, gzip_level});
    } else {
        speller.spell(to_file);
    }
    file.commit();
}

}  // namespace
}  // namespace market

void write_matrix_market(const std::filesystem::path& path, const Triplets& matrix,
                         const MarketForm& form) {
    try {
        market::require_form(matrix, form);
        market::write_file(path, {matrix, form});
    } catch (const market::Fault& fault) {
        throw market::located(path.native(), 0, fault.what());
    } catch (const std::bad_alloc&) {
        throw market::located(path.native(), 0, "there is not enough free memory to write it");
    }
}

}  // namespace yoke::sparse

#include "cli/trace/reader.hpp"
#include "tests/fuzz/target.hpp"

void yoke::fuzz::try_input(std::string_view input) {
    allowing<std::runtime_error>([&] {
        trace::Reader reader(as_file(input));
        for (std::size_t events = 0; reader.next(); ++events) expect(events < input.size());
    });
}

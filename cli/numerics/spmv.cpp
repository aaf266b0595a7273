#include <fmt/core.h>

#include <algorithm>

#include "blas/device/precision.hpp"
#include "cli/numerics/plot.hpp"
#include "cli/numerics/problem.hpp"
#include "cli/quantities.hpp"
#include "toolkit/table.hpp"
#include "toolkit/timing.hpp"

namespace yoke::cli {
namespace {

using blas::Index;

double product_seconds(const Problem& problem, const sparse::UntypedMatrix& a) {
    const auto time = [&](Index repeats) {
        return seconds_of([&] {
                   for (Index i = 0; i < repeats; ++i)
                       a.multiply(problem.queue(), 1, problem.input(), 0, problem.output());
                   blas::check(clFinish(problem.queue()), "the product failed");
               }) /
               repeats;
    };
    time(1);
    const Index repeats = std::clamp<Index>(std::llround(5e-3 / time(1)), 1, 200);
    std::vector<double> times(7);
    for (double& one : times) one = 1e3 * time(repeats);
    return timing_of(times).median_ms / 1e3;
}

double gigaflops(const Problem& problem, const sparse::Report& report, double seconds) {
    return (blas::is_complex(problem.precision()) ? 8e-9 : 2e-9) * report.entries *
           problem.output().columns / seconds;
}

void compare_formats(const Problem& problem, const sparse::Options& chosen, double chosen_seconds) {
    std::vector<Row> table{
        {"format", "stored as", "size", "a product", "GFLOP/s",
         "time over " +
             std::string(sparse::format_names[static_cast<std::size_t>(chosen.format)])}};
    for (std::size_t format = 1; format < sparse::format_names.size(); ++format) {
        const sparse::UntypedMatrix a = problem.store(
            {static_cast<sparse::Format>(format), chosen.block_rows, chosen.block_columns});
        const double seconds = product_seconds(problem, a);
        double bytes = 0;
        for (const sparse::PartReport& part : a.report().parts) bytes += part.bytes;
        table.push_back({std::string(sparse::format_names[format]), cocktail_name(a.report()),
                         format_bytes(bytes), format_duration(seconds),
                         format_number(gigaflops(problem, a.report(), seconds)),
                         format_number(seconds / chosen_seconds)});
    }
    fmt::print("\n{}", format_table(table));
}

}  // namespace

void spmv(const SpmvRequest& request) {
    std::optional<OutputFile> plot;
    if (!request.plot_file.empty()) plot.emplace(request.plot_file, "--plot");
    const Problem problem(request, request.transposes, "--x");
    sparse::Options options = problem.options();
    options.expected_products = request.products;
    options.density_cells = plot ? plot_cells : 0;
    std::optional<sparse::UntypedMatrix> a;
    const double storing_seconds = seconds_of([&] { a.emplace(problem.store(options)); });
    problem.describe(*a);

    const double seconds = product_seconds(problem, *a);
    fmt::print("A product takes {}, at {} GFLOP/s. Analysis and conversion took {}.\n",
               format_duration(seconds), format_number(gigaflops(problem, a->report(), seconds)),
               format_duration(storing_seconds));
    problem.write_output();
    if (plot) plot->write(plot_of(a->report(), request.file));
    if (request.compares_formats) compare_formats(problem, options, seconds);
}

}  // namespace yoke::cli

#include "cli/numerics/plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "cli/printable.hpp"

namespace yoke::cli {
namespace {

using blas::Index;

constexpr double side = 640;
constexpr double margin = 20;
constexpr double line_height = 22;

/// In the order of `Format`.
constexpr const char* colours[] = {"",        "#0072b2", "#56b4e9", "#009e73", "#117733", "#d55e00",
                                   "#e69f00", "",        "#882255", "#cc79a7", "#332288"};

std::string as_text(const std::string& words) {
    std::string text;
    for (const char c : shortened(words, 70)) {
        if (c == '<' || c == '>' || c == '&')
            text += fmt::format("&#{};", static_cast<int>(c));
        else
            text += c;
    }
    return text;
}

std::string cells_of(const sparse::Report& report) {
    const Index count = report.density_rows * report.density_columns;
    std::vector<std::array<Index, std::size(colours)>> by_format(count);
    Index fullest = 1;
    for (const sparse::PartReport& part : report.parts) {
        for (Index cell = 0; cell < count; ++cell)
            fullest = std::max(
                fullest, by_format[cell][static_cast<int>(part.format)] += part.density[cell]);
    }
    // One path for each colour and shade keeps the file small.
    std::map<std::pair<Index, int>, std::string> paths;
    for (Index cell = 0; cell < count; ++cell) {
        const auto* most = std::ranges::max_element(by_format[cell]);
        if (*most == 0) continue;
        const int shade =
            static_cast<int>(std::lround(4 + 6 * std::log1p(*most) / std::log1p(fullest)));
        paths[{most - by_format[cell].begin(), shade}] += fmt::format(
            "M{} {}h1v1h-1z", cell % report.density_columns, cell / report.density_columns);
    }
    std::string svg;
    for (const auto& [look, path] : paths)
        svg += fmt::format("<path fill='{}' opacity='{}' d='{}'/>\n", colours[look.first],
                           look.second / 10.0, path);
    return svg;
}

}  // namespace

std::string plot_of(const sparse::Report& report, const std::string& title) {
    const double scale = side / std::max({report.density_rows, report.density_columns, Index{1}});
    const double top = margin + line_height;
    double y = top + report.density_rows * scale + margin / 2;
    std::string legend;
    for (const sparse::PartReport& part : report.parts) {
        const auto format = static_cast<std::size_t>(part.format);
        legend += fmt::format(
            "<rect x='{}' y='{}' width='14' height='14' fill='{}'/><text x='{}' y='{}'>{} ({}): "
            "{:.1f}% of the entries, in rows {} to {}</text>\n",
            margin, y, colours[format], margin + 20, y + 12, sparse::format_names[format],
            part.details, 100.0 * part.entries / report.entries, part.first_row + 1,
            part.first_row + part.row_count);
        y += line_height;
    }
    return fmt::format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}' font-family='sans-serif' "
        "font-size='13'>\n"
        "<rect width='100%' height='100%' fill='white'/>\n<text x='{}' y='{}' "
        "font-weight='bold'>{}</text>\n"
        "<g transform='translate({} {}) scale({})' shape-rendering='crispEdges'>\n"
        "<rect width='{}' height='{}' fill='#f4f4f4'/>\n{}</g>\n{}</svg>\n",
        side + 2 * margin, y + margin / 2, margin, margin + 10, as_text(title), margin, top, scale,
        report.density_columns, report.density_rows, cells_of(report), legend);
}

}  // namespace yoke::cli

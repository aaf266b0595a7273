#include "bench/sparse/matrices/catalogue.hpp"

#include <cmath>

#include "bench/sparse/matrices/lattice.hpp"
#include "bench/sparse/matrices/mesh.hpp"
#include "bench/sparse/matrices/scatter.hpp"

namespace yoke::bench::spmv {
namespace {

// Lengths are {mean, least, most, spread, run, empty share}.

constexpr Mesh pdb1hys{.rows = 36'417,
                       .lengths = {119.3, 18, 204, 0.15, 2},
                       .unknowns = 3,
                       .constrained_share = 0.01,
                       .width = 23,
                       .depth = 23,
                       .vacant_share = 0.2,
                       .shuffled_sites = 8};
constexpr Mesh consph{.rows = 83'334,
                      .lengths = {72.1, 3, 81, 0.7, 8},
                      .unknowns = 3,
                      .constrained_share = 0.02,
                      .width = 30,
                      .depth = 30,
                      .vacant_share = 0.02};
constexpr Mesh cant{.rows = 62'451,
                    .lengths = {64.2, 3, 78, 0.17, 3},
                    .unknowns = 3,
                    .constrained_share = 0.01,
                    .width = 9,
                    .depth = 9};
constexpr Mesh pwtk{.rows = 217'918,
                    .lengths = {53.4, 6, 180, 0.04, 8},
                    .unknowns = 6,
                    .constrained_share = 0.02,
                    .width = 120,
                    .vacant_share = 0.02};
constexpr Mesh rma10{.rows = 46'835,
                     .lengths = {50.7, 4, 145, 0.3, 2},
                     .unknowns = 3,
                     .constrained_share = 0.1,
                     .width = 40,
                     .depth = 5,
                     .vacant_share = 0.1,
                     .shuffled_sites = 8};
constexpr Mesh shipsec1{.rows = 140'874,
                        .lengths = {55.5, 24, 102, 0.11, 4},
                        .unknowns = 6,
                        .constrained_share = 0.02,
                        .width = 300,
                        .depth = 2,
                        .vacant_share = 0.1,
                        .shuffled_sites = 16};

constexpr Scatter mac_econ{.rows = 206'500,
                           .lengths = {6.17, 1, 44, 0.35},
                           .near_share = 0.3,
                           .near_columns = 200,
                           .far_reach = 0.05};
constexpr Scatter cop20k{.rows = 121'192,
                         .lengths = {21.65, 8, 81, 0.2, 1, 0.17},
                         .near_share = 0.4,
                         .near_columns = 500};
constexpr Scatter scircuit{
    .rows = 170'998, .lengths = {5.61, 1, 353, 0.3}, .near_share = 0.6, .near_columns = 30};
constexpr Scatter webbase{.rows = 1'000'005,
                          .lengths = {3.11, 1, 4'700, 0.8},
                          .near_share = 0.6,
                          .near_columns = 300,
                          .has_hubs = true};
constexpr Scatter power_law{
    .rows = 6'250'000, .lengths = {16, 1, 200'000, 0.75}, .has_diagonal = false, .has_hubs = true};

/// `growth` is 1 or 16.
void add_classics(std::vector<Recipe>& recipes, const std::string& size, int32_t growth) {
    const auto root = static_cast<int32_t>(std::lround(std::sqrt(growth)));
    const auto add = [&](const char* name, std::function<Pattern()> generate) {
        recipes.push_back({name, size, std::move(generate)});
    };
    const auto add_mesh = [&](const char* name, Mesh mesh, uint64_t seed) {
        // A finer mesh of the same body has a larger cross-section, and so a wider band.
        const bool is_shell = mesh.depth <= 2;
        const double finer = is_shell ? root : std::cbrt(growth);
        mesh.rows *= growth;
        mesh.width = static_cast<int32_t>(mesh.width * finer);
        if (!is_shell) mesh.depth = static_cast<int32_t>(mesh.depth * finer);
        add(name, [=] { return mesh_pattern(mesh, seed); });
    };
    const auto add_scatter = [&](const char* name, Scatter scatter, uint64_t seed) {
        scatter.rows *= growth;
        add(name, [=] { return scatter_pattern(scatter, seed); });
    };

    add("dense2", [=] { return dense_pattern(2'000 * root); });
    add_mesh("pdb1HYS", pdb1hys, 10);
    add_mesh("consph", consph, 20);
    add_mesh("cant", cant, 30);
    add_mesh("pwtk", pwtk, 40);
    add_mesh("rma10", rma10, 50);
    add("QCD", [=] { return quark_pattern(growth == 1 ? 8 : 16); });
    add_mesh("shipsec1", shipsec1, 60);
    add_scatter("mac_econ", mac_econ, 70);
    add("mc2depi", [=] { return epidemic_pattern(1'025 * root); });
    add_scatter("cop20k_A", cop20k, 80);
    add_scatter("scircuit", scircuit, 90);
    add_scatter("webbase-1M", webbase, 100);
    add("rail4284", [=] {
        const Lengths lengths{2'634.0 * root, 1, 56'182 * root, 0.6};
        return covering_pattern(4'284 * root, 1'092'610 * root, lengths, 110);
    });
}

}  // namespace

std::vector<Recipe> catalogue() {
    std::vector<Recipe> recipes;
    add_classics(recipes, "small", 1);
    add_classics(recipes, "large", 16);
    recipes.push_back({"stencil7", "huge", [] { return stencil_pattern(243, false); }});
    recipes.push_back({"stencil27", "huge", [] { return stencil_pattern(155, true); }});
    recipes.push_back({"power-law", "huge", [] { return scatter_pattern(power_law, 120); }});
    return recipes;
}

}  // namespace yoke::bench::spmv

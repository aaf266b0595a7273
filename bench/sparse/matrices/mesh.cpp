#include "bench/sparse/matrices/mesh.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace yoke::bench::spmv {
namespace {

constexpr int32_t vacant = -1;

using Point = std::array<float, 3>;

struct Node {
    int32_t site = 0;
    int32_t first_row = 0;
    int32_t unknowns = 0;
    Point position{};
};

/// Nodes that lie near the sites of a lattice, which makes their neighbours quick to find.
class Cloud {
public:
    Cloud(const Mesh& mesh, uint64_t seed) : mesh_(mesh) {
        Draws draws(seed, 0);
        while (rows_ < mesh.rows) add_group(draws);
    }

    const std::vector<Node>& nodes() const { return nodes_; }

    /// Lists, in ascending order, the `count` nodes nearest to `node`, itself among them.
    void find_nearest(const Node& node, size_t count, Columns& found) const {
        thread_local std::vector<std::pair<float, int32_t>> candidates;
        candidates.clear();
        count = std::min(count, nodes_.size());
        for (int32_t reach = 1; candidates.size() < count; ++reach) {
            candidates.clear();
            visit_around(node.site, reach, [&](int32_t other) {
                const Point& a = node.position;
                const Point& b = nodes_[other].position;
                const Point d{a[0] - b[0], a[1] - b[1], a[2] - b[2]};
                candidates.emplace_back(d[0] * d[0] + d[1] * d[1] + d[2] * d[2], other);
            });
        }
        std::ranges::nth_element(candidates, candidates.begin() + static_cast<int64_t>(count));
        for (size_t i = 0; i < count; ++i) found.push_back(candidates[i].second);
        std::ranges::sort(found);
    }

private:
    std::array<int32_t, 3> coordinates(int32_t site) const {
        return {site % mesh_.depth, site / mesh_.depth % mesh_.width,
                site / mesh_.depth / mesh_.width};
    }

    void add_group(Draws& draws) {
        std::vector<int32_t> sites(mesh_.shuffled_sites);
        std::iota(sites.begin(), sites.end(), static_cast<int32_t>(node_at_.size()));
        node_at_.resize(node_at_.size() + sites.size(), vacant);
        // std::shuffle differs between standard libraries.
        for (int32_t i = 1; i < mesh_.shuffled_sites; ++i)
            std::swap(sites[i], sites[draws.within(0, i + 1)]);
        for (const int32_t site : sites) {
            if (rows_ < mesh_.rows && draws.real() >= mesh_.vacant_share) add_node(site, draws);
        }
    }

    void add_node(int32_t site, Draws& draws) {
        const bool is_constrained = draws.real() < mesh_.constrained_share;
        const int32_t unknowns = is_constrained ? draws.within(1, mesh_.unknowns) : mesh_.unknowns;
        Node node{site, rows_, std::min(unknowns, mesh_.rows - rows_)};
        const auto centre = coordinates(site);
        for (size_t axis = 0; axis < 3; ++axis)
            node.position[axis] = static_cast<float>(centre[axis] + 0.6 * draws.real());
        node_at_[site] = static_cast<int32_t>(nodes_.size());
        nodes_.push_back(node);
        rows_ += node.unknowns;
    }

    void visit_around(int32_t site, int32_t reach, const auto& visit) const {
        const auto [x, y, z] = coordinates(site);
        for (int32_t k = std::max(z - reach, 0); k <= z + reach; ++k) {
            for (int32_t j = std::max(y - reach, 0); j <= y + reach && j < mesh_.width; ++j) {
                for (int32_t i = std::max(x - reach, 0); i <= x + reach && i < mesh_.depth; ++i) {
                    const size_t other = (k * mesh_.width + j) * mesh_.depth + i;
                    if (other < node_at_.size() && node_at_[other] != vacant)
                        visit(node_at_[other]);
                }
            }
        }
    }

    Mesh mesh_;
    int32_t rows_ = 0;
    std::vector<Node> nodes_;
    std::vector<int32_t> node_at_;
};

Pattern node_graph(const Mesh& mesh, const Cloud& cloud, uint64_t seed) {
    const auto count = static_cast<int32_t>(cloud.nodes().size());
    Lengths in_nodes = mesh.lengths;
    in_nodes.mean *= static_cast<double>(count) / mesh.rows;
    in_nodes.least /= mesh.unknowns;
    in_nodes.most /= mesh.unknowns;
    const std::vector<int32_t> degrees = draw_lengths(in_nodes, count, seed);
    return build_pattern(count, count, [&](int32_t node, Columns& neighbours) {
        cloud.find_nearest(cloud.nodes()[node], degrees[node], neighbours);
    });
}

}  // namespace

Pattern mesh_pattern(const Mesh& mesh, uint64_t seed) {
    const Cloud cloud(mesh, seed);
    const std::vector<Node>& nodes = cloud.nodes();
    const Pattern graph = node_graph(mesh, cloud, seed + 1);

    std::vector<int32_t> node_of_row;
    for (int32_t node = 0; node < graph.rows; ++node)
        node_of_row.insert(node_of_row.end(), nodes[node].unknowns, node);
    return build_pattern(mesh.rows, mesh.rows, [&](int32_t row, Columns& columns) {
        for (const int32_t neighbour : graph.row(node_of_row[row])) {
            const Node& node = nodes[neighbour];
            for (int32_t i = 0; i < node.unknowns; ++i) columns.push_back(node.first_row + i);
        }
    });
}

}  // namespace yoke::bench::spmv

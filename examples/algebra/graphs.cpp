// PageRank, breadth-first search and shortest paths on a Matrix Market graph, each checked against
// a serial version. An edge's length is its entry's magnitude.
//
//     yoke run -- graphs examples/algebra/roads.mtx

#include <queue>

#include "bfs.hpp"
#include "pagerank.hpp"
#include "shortest_paths.hpp"
#include "verdict.hpp"

namespace examples {
namespace {

constexpr float damping = 0.85F;
constexpr Index max_nodes_for_all_pairs = 3000;

/// For each node, where its edges go and how long they are.
using Edges = std::vector<std::vector<std::pair<int, float>>>;

Edges edges_of(const SparseMatrix<float>& lengths) {
    const auto [from, to] = lengths.coordinates();
    const std::vector<float> values = lengths.values().read();
    Edges edges(lengths.rows());
    for (std::size_t i = 0; i < values.size(); ++i) edges[from[i]].emplace_back(to[i], values[i]);
    return edges;
}

/// Dijkstra's algorithm, which is a breadth-first search if `counts_edges`.
std::vector<double> serial_distances(const Edges& edges, int root, bool counts_edges) {
    std::vector<double> distances(edges.size(), counts_edges ? unreached : infinity<double>);
    std::priority_queue<std::pair<double, int>> nearest;
    nearest.emplace(0, root);
    while (!nearest.empty()) {
        const auto [negated, node] = nearest.top();
        nearest.pop();
        if (-negated >= distances[node]) continue;
        distances[node] = -negated;
        for (const auto& [next, length] : edges[node])
            nearest.emplace(negated - (counts_edges ? 1 : length), next);
    }
    return distances;
}

std::vector<double> serial_pagerank(const Edges& edges) {
    const double share = 1.0 / edges.size();
    std::vector<double> ranks(edges.size(), share);
    for (int round = 0; round < 200; ++round) {
        std::vector<double> passed(edges.size());
        double stranded = 0;
        for (std::size_t page = 0; page < edges.size(); ++page) {
            double total = 0;
            for (const auto& [next, weight] : edges[page]) total += weight;
            if (total == 0) {
                stranded += ranks[page];
                continue;
            }
            for (const auto& [next, weight] : edges[page])
                passed[next] += ranks[page] * weight / total;
        }
        for (std::size_t page = 0; page < edges.size(); ++page) {
            ranks[page] = damping * (passed[page] + stranded * share) + (1 - damping) * share;
        }
    }
    return ranks;
}

bool check_all(const char* path) {
    const auto file = SparseMatrix<float>::from_file(path);
    if (file.rows() != file.columns() || file.rows() == 0)
        throw Error("a graph's matrix must be square");
    const auto [from, to] = file.coordinates();
    const SparseMatrix<float> lengths(file.shape(), from, to, abs(file.values()).read());
    const Edges edges = edges_of(lengths);

    bool passed =
        matches("PageRank", pagerank(lengths, damping, 1e-6F).read(), serial_pagerank(edges), 1e-3);
    passed &= matches("Breadth-first search", bfs(SparseMatrix<bool>::from_file(path), 0).read(),
                      serial_distances(edges, 0, true));
    passed &= matches("Shortest paths", shortest_paths(lengths, 0).read(),
                      serial_distances(edges, 0, false), 1e-5);
    if (lengths.rows() > max_nodes_for_all_pairs) {
        std::puts("All shortest paths: left out for a graph this large");
        return passed;
    }
    std::vector<double> all;
    for (int root = 0; root < lengths.rows(); ++root) {
        for (const double distance : serial_distances(edges, root, false)) all.push_back(distance);
    }
    return matches("All shortest paths", all_shortest_paths(lengths).read(), all, 1e-5) && passed;
}

}  // namespace
}  // namespace examples

int main(int argc, char** argv) {
    try {
        if (argc != 2) throw std::invalid_argument("give the name of one Matrix Market file");
        return examples::check_all(argv[1]) ? 0 : 1;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "graphs: %s\n", error.what());
        return 2;
    }
}

// K-means, nearest neighbours and n-body on random points, each checked against a serial version.
//
//     yoke run -- points

#include <numeric>
#include <random>

#include "kmeans.hpp"
#include "nbody.hpp"
#include "nearest_neighbours.hpp"
#include "verdict.hpp"

namespace examples {
namespace {

constexpr int features = 4;
constexpr int point_count = 3000;

using Numbers = std::vector<float>;

/// Small whole numbers, so that distances are exact and ties fall the same way everywhere.
Numbers random_points(int count) {
    std::mt19937 random(count);
    Numbers numbers(count * features);
    for (float& number : numbers) number = static_cast<float>(random() % 100);
    return numbers;
}

/// The indices of all the points, from the nearest to the farthest.
std::vector<int> by_distance(const Numbers& points, const float* from) {
    Numbers distances(points.size() / features);
    for (std::size_t i = 0; i < points.size(); ++i) {
        distances[i / features] +=
            (points[i] - from[i % features]) * (points[i] - from[i % features]);
    }
    std::vector<int> order(distances.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](int a, int b) { return distances[a] < distances[b]; });
    return order;
}

bool check_kmeans(const Numbers& points) {
    constexpr int clusters = 20;
    constexpr int rounds = 6;
    Numbers centres = random_points(clusters);
    Matrix<float> moved(clusters, features, centres);
    const Vector<int> found = kmeans<int>({point_count, features, points}, moved, rounds);

    std::vector<int> labels(point_count);
    for (int round = 0; round < rounds; ++round) {
        std::vector<int> sums(centres.size());
        std::vector<int> sizes(clusters);
        for (int i = 0; i < point_count; ++i) {
            labels[i] = by_distance(centres, &points[i * features]).front();
            ++sizes[labels[i]];
            for (int f = 0; f < features; ++f)
                sums[labels[i] * features + f] += points[i * features + f];
        }
        for (std::size_t i = 0; i < centres.size(); ++i) {
            if (sizes[i / features] != 0) centres[i] = std::div(sums[i], sizes[i / features]).quot;
        }
    }
    return matches("K-means labels", found.read(), labels) &&
           matches("K-means centres", moved.read(), centres);
}

bool check_neighbours(const Numbers& points) {
    constexpr int query_count = 50;
    constexpr int count = 5;
    const Numbers queries = random_points(query_count);
    std::vector<int> serial;
    for (int i = 0; i < query_count; ++i) {
        const std::vector<int> order = by_distance(points, &queries[i * features]);
        serial.insert(serial.end(), order.begin(), order.begin() + count);
    }
    const auto found = nearest_neighbours({query_count, features, queries},
                                          {point_count, features, points}, count);
    return matches("Nearest neighbours", found.read(), serial);
}

bool check_nbody(const Numbers& points) {
    constexpr float softening = 0.5F;
    // Forces partly cancel, so each is compared after adding more than any of them.
    constexpr double offset = 1000;
    std::vector<Float4> bodies(point_count);
    std::memcpy(bodies.data(), points.data(), sizeof(float) * points.size());
    std::vector<double> serial;
    for (const Float4& body : bodies) {
        std::array<double, 4> force{offset, offset, offset, 0};
        for (const Float4& other : bodies) {
            const auto d = other.xyz() - body.xyz();
            const double squared = dot(d, d) + softening;
            const double potential = other[3] / std::sqrt(squared);
            for (int axis = 0; axis < 3; ++axis) force[axis] += d[axis] * potential / squared;
            force[3] += potential;
        }
        serial.insert(serial.end(), force.begin(), force.end());
    }
    std::vector<double> found;
    for (const Float4& force : nbody(Vector<Float4>(bodies), softening).read()) {
        found.insert(found.end(),
                     {force[0] + offset, force[1] + offset, force[2] + offset, force[3]});
    }
    return matches("N-body", found, serial, 1e-5);
}

}  // namespace
}  // namespace examples

int main() {
    using namespace examples;
    try {
        const Numbers points = random_points(point_count);
        bool passed = true;
        for (const auto check : {check_kmeans, check_neighbours, check_nbody})
            passed &= check(points);
        return passed ? 0 : 1;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "points: %s\n", error.what());
        return 2;
    }
}

#include "algebra/planning/graph.hpp"

#include <algorithm>
#include <unordered_map>

namespace yoke::algebra {
namespace {

template <class Plain>
    requires std::has_unique_object_representations_v<Plain>
void append(std::string& text, const Plain& plain) {
    text.append(reinterpret_cast<const char*>(&plain), sizeof plain);
}

template <class Plain>
void append(std::string& text, const std::vector<Plain>& list) {
    append(text, static_cast<std::uint32_t>(list.size()));
    text.append(reinterpret_cast<const char*>(list.data()), list.size() * sizeof(Plain));
}

bool have_same_data(const Recipe& one, const Recipe& other) {
    return one.library_matrix == other.library_matrix &&
           std::ranges::equal(one.arguments, other.arguments, {}, &Term::bits, &Term::bits);
}

class Walk {
public:
    explicit Walk(Graph& graph) : graph_(graph) {}

    /// The graph's depth is limited where it is built.
    VertexId visit(const Array& node) {
        if (const auto known = ids_.find(node.get()); known != ids_.end()) return known->second;
        std::vector<VertexId> inputs;
        int depth = 0;
        for (const Array& input : node->recipe.inputs) {
            inputs.push_back(visit(input));
            depth = std::max(depth, input->depth + 1);
        }
        // Inputs may have been stored since it was made.
        node->depth = depth;
        return ids_[node.get()] = add(node, std::move(inputs));
    }

private:
    void describe(const Node& node, const std::vector<VertexId>& inputs) {
        std::string& text = graph_.signature;
        const Recipe& recipe = node.recipe;
        append(text, recipe.kind);
        append(text, node.shape);
        append(text, node.types);
        if (node.is_stored()) return;
        append(text, node.name);
        append(text, node.was_computed);
        append(text, static_cast<const Form&>(recipe));
        append(text, recipe.code);
        for (const auto* ids :
             {&inputs, &recipe.values, &recipe.identity, &recipe.merged, &recipe.stepped}) {
            append(text, *ids);
        }
    }

    VertexId add(const Array& node, std::vector<VertexId> inputs) {
        std::string& text = graph_.signature;
        const std::size_t start = text.size();
        describe(*node, inputs);
        const std::string_view description = std::string_view(text).substr(start);
        const std::size_t hash = std::hash<std::string_view>{}(description);
        for (auto [same, end] = recipes_.equal_range(hash); same != end; ++same) {
            const auto [id, place] = same->second;
            if (text.compare(place, description.size(), description) != 0 ||
                !have_same_data(graph_.recipe(id), node->recipe))
                continue;
            text.resize(start);
            graph_.vertices[id].twins.push_back(node);
            return id;
        }
        const auto id = static_cast<VertexId>(graph_.vertices.size());
        if (!node->is_stored()) recipes_.insert({hash, {id, start}});
        graph_.vertices.push_back({node, std::move(inputs)});
        return id;
    }

    Graph& graph_;
    std::unordered_map<const Node*, VertexId> ids_;
    /// From a description's hash to its vertex and its place in the signature.
    std::unordered_multimap<std::size_t, std::pair<VertexId, std::size_t>> recipes_;
};

}  // namespace

Graph::Graph(std::span<const Array> results) {
    signature.reserve(4096);
    Walk walk(*this);
    std::vector<VertexId> ids;
    for (const Array& result : results) {
        if (!result->is_stored()) ids.push_back(walk.visit(result));
    }
    for (const VertexId id : ids) vertices[id].is_result = true;
    append(signature, ids);
    append(signature, vertices.size());
}

}  // namespace yoke::algebra

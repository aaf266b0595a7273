#include "algebra/planning/plan.hpp"

#include <algorithm>

#include "algebra/codegen/kernel.hpp"
#include "algebra/planning/fusion.hpp"

namespace yoke::algebra {
namespace {

double total_bytes(const Graph& graph, const std::vector<VertexId>& vertices) {
    double bytes = 0;
    for (const VertexId vertex : vertices) bytes += graph.node(vertex).bytes();
    return bytes;
}

/// Goes depth first, so that a result is used while it is in the caches of the members that made
/// it. Of a task's inputs, the one that needs most memory beyond its result comes first, as Sethi
/// and Ullman order registers.
std::vector<Task> in_order_of_storage(const Graph& graph, std::vector<Task> tasks) {
    std::vector<int> maker(graph.vertices.size(), -1);
    std::vector<std::vector<int>> sources(tasks.size());
    std::vector<double> kept;
    std::vector<double> peak;
    for (int task = 0; task < std::ssize(tasks); ++task) {
        for (const VertexId read : tasks[task].reads) {
            if (maker[read] >= 0) sources[task].push_back(maker[read]);
        }
        std::ranges::stable_sort(sources[task], {},
                                 [&](int source) { return kept[source] - peak[source]; });
        double held = 0;
        double most = 0;
        for (const int source : sources[task]) {
            most = std::max(most, held + peak[source]);
            held += kept[source];
        }
        kept.push_back(total_bytes(graph, tasks[task].writes()));
        peak.push_back(std::max(most, held + kept.back()));
        for (const VertexId written : tasks[task].writes()) maker[written] = task;
    }

    std::vector<Task> ordered;
    std::vector<bool> is_placed(tasks.size());
    const auto place = [&](const auto& self, int task) -> void {
        if (is_placed[task]) return;
        is_placed[task] = true;
        for (const int source : sources[task]) self(self, source);
        ordered.push_back(std::move(tasks[task]));
    };
    for (VertexId vertex = 0; vertex < std::ssize(maker); ++vertex) {
        if (graph.vertices[vertex].is_result) place(place, maker[vertex]);
    }
    return ordered;
}

void require_room(const Node& node, const Machine& machine) {
    for (const Type type : node.types) {
        if (node.shape.size() <= machine.max_buffer_bytes / bytes_of(type)) continue;
        refuse(node.name, fmt::format("its {} result would have to be stored, and the device's "
                                      "buffers hold at most {} bytes",
                                      to_string(node.shape), machine.max_buffer_bytes));
    }
}

std::string list_of(const std::vector<std::string>& words) {
    std::string text;
    for (const std::string& word : words) text += (text.empty() ? "" : ", ") + word;
    return text;
}

std::string label_of(const Graph& graph, VertexId vertex) {
    const Node& node = graph.node(vertex);
    std::vector<std::string> types;
    types.reserve(node.types.size());
    for (const Type type : node.types) types.emplace_back(name_of(type));
    return fmt::format("m{} ({} {})", vertex, to_string(node.shape), list_of(types));
}

std::string labels_of(const Graph& graph, const std::vector<VertexId>& vertices) {
    std::vector<std::string> labels;
    labels.reserve(vertices.size());
    for (const VertexId vertex : vertices) labels.push_back(label_of(graph, vertex));
    return labels.empty() ? "nothing" : list_of(labels);
}

Index peak_bytes(const Graph& graph, const Plan& plan) {
    double held = 0;
    double peak = 0;
    for (const Stage& stage : plan) {
        held += total_bytes(graph, stage.task.writes());
        double scratch = 0;
        for (const Index bytes : stage.code.scratch_bytes) scratch += bytes;
        peak = std::max(peak, held + scratch);
        for (const VertexId vertex : stage.releases) {
            const bool is_temporary = std::ranges::any_of(
                plan, [&](const Stage& maker) { return maker.task.head == vertex; });
            if (is_temporary && !graph.vertices[vertex].is_result)
                held -= graph.node(vertex).bytes();
        }
    }
    return static_cast<Index>(peak);
}

std::string graphviz_of(const Graph& graph, const Task& task, std::size_t number,
                        const Explanation::Task& told) {
    std::string text = fmt::format("    t{} [shape=box, label=\"{}. {}\\n{}\\n{}\"];\n", number,
                                   number, told.name, list_of(told.fused), told.mapping);
    for (const VertexId read : task.reads) {
        text += fmt::format("    m{0} [label=\"{1}\"];\n    m{0} -> t{2};\n", read,
                            label_of(graph, read), number);
    }
    for (const VertexId written : task.writes()) {
        text += fmt::format("    m{0} [label=\"{1}\"];\n    t{2} -> m{0};\n", written,
                            label_of(graph, written), number);
    }
    return text;
}

}  // namespace

Plan make_plan(const Graph& graph, const Machine& machine) {
    const std::vector<Profile> profiles = profile(graph);
    Plan plan;
    std::vector<std::size_t> last_use(graph.vertices.size());
    for (const Task& task : in_order_of_storage(graph, fuse(graph, profiles, machine))) {
        for (const VertexId written : task.writes()) require_room(graph.node(written), machine);
        for (const auto* used : {&task.fused, &task.reads}) {
            for (const VertexId vertex : *used) last_use[vertex] = plan.size();
        }
        TaskCode code{task.doer == Task::Doer::blas ? "blas/" : "sparse/"};
        if (task.doer == Task::Doer::kernels) code = write_task({graph, profiles, machine, task});
        plan.push_back({task, std::move(code)});
    }
    for (VertexId vertex = 0; vertex < std::ssize(last_use); ++vertex) {
        plan[last_use[vertex]].releases.push_back(vertex);
    }
    return plan;
}

Explanation explain(const Graph& graph, const Plan& plan) {
    Explanation told{.peak_bytes = peak_bytes(graph, plan), .graphviz = "digraph plan {\n"};
    for (const auto& [task, code, releases] : plan) {
        Explanation::Task& about = told.tasks.emplace_back();
        about.name = graph.node(task.loop == no_vertex ? task.head : task.loop).name;
        about.mapping = code.mapping;
        for (const VertexId vertex : task.fused) about.fused.emplace_back(graph.node(vertex).name);
        std::ranges::reverse(about.fused);
        about.bytes_read = static_cast<Index>(total_bytes(graph, task.reads));
        about.bytes_written = static_cast<Index>(total_bytes(graph, task.writes()));

        told.text += fmt::format("{}. {}: {}\n   does   {}\n   reads  {}\n   writes {}\n",
                                 told.tasks.size(), about.name, about.mapping, list_of(about.fused),
                                 labels_of(graph, task.reads), labels_of(graph, task.writes()));
        told.graphviz += graphviz_of(graph, task, told.tasks.size(), about);
        for (const Launch& launch : code.launches) {
            if (told.source.find(launch.source) == std::string::npos)
                told.source += launch.source + "\n";
        }
    }
    told.text += fmt::format("At most {} bytes of results and temporaries\n", told.peak_bytes);
    told.graphviz += "}\n";
    return told;
}

}  // namespace yoke::algebra

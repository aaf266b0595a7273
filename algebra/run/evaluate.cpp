// Carries out plans.

#include <algorithm>
#include <chrono>
#include <yoke/sparse/untyped.hpp>

#include "algebra/graph/sparse.hpp"
#include "algebra/graph/trace.hpp"
#include "algebra/run/session.hpp"

namespace yoke::algebra {
namespace {

using Buffers = std::vector<std::shared_ptr<Buffer>>;

/// NVIDIA's limit, along all dimensions but the first.
constexpr std::size_t max_groups = 65'535;

/// One stage of a plan, on one graph's data.
class Run {
public:
    Run(Session& session, const Graph& graph, const Stage& stage)
        : session_(session), graph_(graph), stage_(stage) {
        for (const VertexId vertex : stage.task.writes()) {
            const Node& node = graph.node(vertex);
            Buffers& buffers = results_.emplace_back(vertex, Buffers{}).second;
            for (const Type type : node.types) {
                buffers.push_back(session.allocate(node.shape.size() * bytes_of(type)));
            }
        }
        for (const Index bytes : stage.code.scratch_bytes)
            scratch_.push_back(session.allocate(bytes));
    }

    /// Moves `kernel` past those that it launches.
    void enqueue(const cl_kernel*& kernel) {
        if (stage_.task.doer != Task::Doer::kernels) call_library();
        if (stage_.code.clears_result) {
            const Buffer& result = *results_.front().second.front();
            const cl_uint zero = 0;
            require_success(
                clEnqueueFillBuffer(session_.queue(), result.memory.get(), &zero, sizeof zero, 0,
                                    result.size_bytes, 0, nullptr, nullptr),
                "a matrix cannot be cleared");
        }
        for (const Launch& each : stage_.code.launches) launch(each, *kernel++);
    }

    /// Their recipes go, and with them the hold on their inputs.
    void store_results() {
        for (const auto& [vertex, buffers] : results_) {
            const auto store = [&buffers = buffers](Node& node) {
                node.buffers = buffers;
                node.recipe = {};
                node.depth = 0;
            };
            store(*graph_.vertices[vertex].node);
            for (const Array& twin : graph_.vertices[vertex].twins) store(*twin);
        }
    }

private:
    cl_mem memory_of(VertexId vertex, Index field) const {
        for (const auto& [written, buffers] : results_) {
            if (written == vertex) return buffers[field]->memory.get();
        }
        return graph_.node(vertex).buffers[field]->memory.get();
    }

    cl_int bind(cl_kernel kernel, cl_uint place, const Binding& binding) const {
        const auto [source, vertex, index] = binding;
        if (source == Binding::Source::argument) {
            const Term& term = graph_.recipe(vertex).arguments[index];
            return clSetKernelArg(kernel, place, bytes_of(term.type), &term.bits);
        }
        if (source == Binding::Source::size) {
            const auto size = static_cast<cl_int>(index);
            return clSetKernelArg(kernel, place, sizeof size, &size);
        }
        cl_mem memory = source == Binding::Source::scratch ? scratch_[index]->memory.get()
                                                           : memory_of(vertex, index);
        return clSetKernelArg(kernel, place, sizeof(cl_mem), &memory);
    }

    void launch(const Launch& launch, cl_kernel kernel) {
        cl_uint place = 0;
        for (const Binding& binding : launch.bindings) {
            require_success(bind(kernel, place++, binding), "a kernel's argument was refused");
        }
        const auto& [name, source, bindings, items, group] = launch;
        const cl_uint dimensions = items[2] > 1 ? 3 : items[1] > 1 ? 2 : 1;
        const std::size_t height = max_groups * group[1];
        const std::size_t depth = max_groups * group[2];
        for (std::size_t z = 0; z < items[2]; z += depth) {
            for (std::size_t y = 0; y < items[1]; y += height) {
                const std::array<std::size_t, 3> offset{0, y, z};
                const std::array part{items[0], std::min(items[1] - y, height),
                                      std::min(items[2] - z, depth)};
                require_success(
                    clEnqueueNDRangeKernel(session_.queue(), kernel, dimensions,
                                           y + z == 0 ? nullptr : offset.data(), part.data(),
                                           group.data(), 0, nullptr, nullptr),
                    "a kernel cannot be launched");
                ++session_.statistics.launches;
            }
        }
    }

    blas::MatrixView view_of(Factor factor) const {
        const auto [rows, columns] = graph_.node(factor.vertex).shape;
        const blas::MatrixView view{.buffer = memory_of(factor.vertex, 0),
                                    .rows = rows,
                                    .columns = columns,
                                    .layout = blas::Layout::row_major};
        return factor.is_transposed ? view.transposed() : view;
    }

    static blas::VectorView as_vector(const blas::MatrixView& line) {
        return {line.buffer, line.rows * line.columns};
    }

    const sparse::UntypedMatrix& sparse_matrix(blas::Precision precision) {
        LibraryMatrix& matrix = *graph_.recipe(stage_.task.head).library_matrix;
        if (matrix.owner.lock().get() != &session_) {
            const Pattern& pattern = *matrix.pattern;
            const sparse::Arrays arrays{sparse::Arrays::Kind::csr, precision,
                                        pattern.shape().rows,      pattern.shape().columns,
                                        pattern.entry_count(),     pattern.starts().data(),
                                        pattern.columns().data(),  matrix.values->data()};
            const sparse::Options options{.expected_products = 100,
                                          .stores_plain = !matrix.is_transposed,
                                          .stores_transpose = matrix.is_transposed};
            matrix.stored =
                std::make_shared<sparse::UntypedMatrix>(session_.queue(), arrays, options);
            matrix.owner = session_.weak_from_this();
        }
        return *static_cast<const sparse::UntypedMatrix*>(matrix.stored.get());
    }

    void multiply() {
        const Task& task = stage_.task;
        const Node& node = graph_.node(task.head);
        const blas::untyped::On on{session_.queue(), node.types[0] == Type::f32
                                                         ? blas::Precision::f32
                                                         : blas::Precision::f64};
        const blas::MatrixView b = view_of(task.factors[1]);
        const blas::MatrixView c = view_of({task.head});
        if (task.doer == Task::Doer::sparse) {
            const sparse::UntypedMatrix& a = sparse_matrix(on.precision);
            const auto operation = node.recipe.library_matrix->is_transposed
                                       ? sparse::Operation::transposed
                                       : sparse::Operation::plain;
            if (c.columns == 1)
                return a.multiply(on.submission, 1, as_vector(b), 0, as_vector(c), operation);
            return a.multiply(on.submission, 1, b, 0, c, operation);
        }
        const blas::MatrixView a = view_of(task.factors[0]);
        if (c.columns == 1) return blas::untyped::gemv(on, 1, a, as_vector(b), 0, as_vector(c));
        if (c.rows == 1)
            return blas::untyped::gemv(on, 1, b.transposed(), as_vector(a), 0, as_vector(c));
        blas::untyped::gemm(on, 1, a, b, 0, c);
    }

    void call_library() {
        try {
            multiply();
        } catch (const blas::Error& error) {
            throw Error(error.what());
        }
        ++session_.statistics.library_calls;
    }

    Session& session_;
    const Graph& graph_;
    const Stage& stage_;
    std::vector<std::pair<VertexId, Buffers>> results_;
    Buffers scratch_;
};

void require_own_buffers(const Session& session, const Graph& graph) {
    for (const Vertex& vertex : graph.vertices) {
        const Buffers& buffers = vertex.node->buffers;
        if (buffers.empty() || buffers.front()->session.get() == &session) continue;
        refuse("evaluate", "a matrix was stored before use_queue changed the queue");
    }
}

/// Constants and transposes are never worth keeping, and marking them would only ask for a new
/// plan.
void note_computed(const Graph& graph) {
    for (const Vertex& vertex : graph.vertices) {
        const Recipe& recipe = vertex.node->recipe;
        const auto is_work = [](const Instruction& instruction) {
            return instruction.op >= Op::load;
        };
        if (recipe.role == Form::Role::transpose || std::ranges::none_of(recipe.code, is_work))
            continue;
        vertex.node->was_computed = true;
        for (const Array& twin : vertex.twins) twin->was_computed = true;
    }
}

/// Whether any element differs. NaN is equal to itself here.
Array any_change(const Array& before, const Array& after) {
    const Array changes = untyped::zip("compare", std::array{before, after}, [](const Terms& both) {
        Trace& trace = Trace::current();
        const std::size_t count = both.size() / 2;
        Term changed = trace.literal({Type::boolean});
        for (std::size_t i = 0; i < count; ++i) {
            const Term a = both[i];
            const Term b = both[count + i];
            Term differs = trace.apply(Op::not_equal, a, b);
            if (is_real(a.type)) {
                const Term has_number = trace.apply(Op::bit_or, trace.apply(Op::equal, a, a),
                                                    trace.apply(Op::equal, b, b));
                differs = trace.apply(Op::bit_and, differs, has_number);
            }
            changed = trace.apply(Op::bit_or, changed, differs);
        }
        return Terms{changed};
    });
    return untyped::reduce(changes, untyped::Each::whole, {Reducer::Kind::logical_or});
}

/// How many rounds of that length to enqueue before the host waits for them. A GPU stands idle for
/// some 20 microseconds at each wait, which is more than a few spare rounds cost if they are short.
int rounds_between_waits(std::chrono::duration<double> round) {
    const std::scoped_lock lock(Session::mutex());
    return Session::current().machine().is_gpu && round.count() < 200e-6 ? 4 : 1;
}

}  // namespace

void untyped::evaluate(std::span<const Array> arrays) {
    const std::scoped_lock lock(Session::mutex());
    if (std::ranges::all_of(arrays, &Node::is_stored)) return;
    Session& session = Session::current();
    Graph graph(arrays);
    require_own_buffers(session, graph);
    const BuiltPlan& built = session.plan_for(graph);
    note_computed(graph);
    const cl_kernel* kernel = built.kernels.data();
    for (const Stage& stage : built.plan) {
        Run run(session, graph, stage);
        run.enqueue(kernel);
        run.store_results();
        for (const VertexId vertex : stage.releases) graph.vertices[vertex] = {};
    }
    require_success(clFlush(session.queue()), "the queue has failed");
}

Explanation untyped::explain(std::span<const Array> arrays) {
    const std::scoped_lock lock(Session::mutex());
    const Graph graph(arrays);
    return algebra::explain(graph, make_plan(graph, Session::current().machine()));
}

Array untyped::fixed_point(Array state, const std::function<Array(const Array&, int)>& step,
                           int max_rounds) {
    using Clock = std::chrono::steady_clock;
    evaluate({&state, 1});
    int batch = rounds_between_waits({});
    for (int round = 0; round < max_rounds;) {
        const Clock::time_point start = Clock::now();
        batch = std::min(batch, max_rounds - round);
        Array changed;
        for (const int end = round + batch; round < end; ++round) {
            Array next = step(state, round);
            if (next->shape != state->shape) {
                refuse("fixed_point", "a step has turned a " + to_string(state->shape) +
                                          " matrix into " + to_string(next->shape));
            }
            changed = any_change(state, next);
            state = std::move(next);
            evaluate(std::array{state, changed});
        }
        bool has_changed = false;
        download(changed, {1, {{Type::boolean, 0}}}, &has_changed);
        if (!has_changed) return state;
        batch = rounds_between_waits((Clock::now() - start) / batch);
    }
    refuse("fixed_point",
           "the matrix still changes after " + std::to_string(max_rounds) + " rounds");
}

}  // namespace yoke::algebra

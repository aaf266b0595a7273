#include "algebra/planning/fusion.hpp"

#include <algorithm>
#include <map>

namespace yoke::algebra {
namespace {

/// OpenCL promises room for 128 parameters. The rest is for sizes.
constexpr Index max_parameters = 100;
constexpr Index max_instructions = 3000;
/// The code generator recurses through a chain of fused vertices.
constexpr Index max_fused = 192;
/// Under these, a call of blas/ costs more than its kernels save.
constexpr double min_blas_operations = 1 << 18;
constexpr Index min_blas_length = 32;
/// What it costs when neighbouring work-items load from different rows.
constexpr double strided_load_operations = 4;
/// A matrix that is used again is kept if it is no larger than this, or than what it is made of.
constexpr double max_freely_kept_bytes = 16 << 20;

/// Names an index in a task. The first are those of TaskIndex.
using Symbol = int;

constexpr Symbol symbol(TaskIndex index) {
    return static_cast<Symbol>(index);
}

/// A place at which a task needs a vertex.
struct Use {
    int task;
    Symbol row;
    Symbol column;
    double repeats = 1;      ///< Of the inlined loops around it.
    Index copies = 1;        ///< Of the unrolled ones.
    bool is_nested = false;  ///< Whether an inlined reduction needs it.
};

struct Demand {
    std::vector<Use> uses;
    bool needs_memory = false;
    /// Whether a consumer is being computed for the first time.
    bool has_new_consumer = false;
};

struct Size {
    std::vector<VertexId> touched;
    Index parameters = 0;
    Index instructions = 0;
};

/// Goes from the results to the inputs, so that all of a vertex's uses are known at its turn.
class Fusion {
public:
    Fusion(const Graph& graph, const std::vector<Profile>& profiles, const Machine& machine)
        : graph_(graph), profiles_(profiles), machine_(machine), demands_(graph.vertices.size()) {}

    std::vector<Task> run() {
        for (auto id = static_cast<VertexId>(demands_.size()); id-- > 0;) {
            if (graph_.vertices[id].is_result || !demands_[id].uses.empty()) place(id);
        }
        std::ranges::reverse(tasks_);
        return std::move(tasks_);
    }

private:
    void place(VertexId id) {
        const std::vector<Use>& uses = demands_[id].uses;
        if (graph_.node(id).is_stored()) return note_readers(id);
        const Task call = library_call(id);
        const bool can_fuse =
            call.doer == Task::Doer::kernels && !demands_[id].needs_memory && has_room(id);
        const bool is_loop = can_fuse && can_be_loop(id);
        const bool must_store = graph_.vertices[id].is_result || is_worth_keeping(id);
        if (is_loop || (can_fuse && can_inline(id))) {
            if (must_store ? covers_once(id) : is_loop || !pays_to_store(id)) {
                if (is_loop) tasks_[uses[0].task].loop = id;
                if (must_store) {
                    tasks_[uses[0].task].sides.push_back({id, static_cast<TaskIndex>(uses[0].row),
                                                          static_cast<TaskIndex>(uses[0].column)});
                }
                for (const Use& use : uses) expand(id, use, must_store);
                return;
            }
        }
        note_readers(id);
        start(call);
    }

    void note_readers(VertexId id) {
        for (const Use& use : demands_[id].uses) {
            std::vector<VertexId>& reads = tasks_[use.task].reads;
            if (std::ranges::count(reads, id) == 0) reads.push_back(id);
        }
    }

    void start(Task task) {
        const VertexId id = task.head;
        const Recipe& recipe = graph_.recipe(id);
        const int index = static_cast<int>(tasks_.size());
        const bool is_generated = task.doer == Task::Doer::kernels;
        if (is_generated && recipe.kind != Kind::map) task.loop = id;
        if (!is_generated) task.fused = {id};
        tasks_.push_back(std::move(task));
        sizes_.push_back({.parameters = 2 * parameters_of(id)});
        if (is_generated) expand(id, own_use(index, recipe.domain), true);
        if (recipe.kind == Kind::sort) demands_[graph_.vertices[id].inputs[0]].needs_memory = true;
        for (const Factor& factor : tasks_.back().factors) {
            if (factor.vertex == no_vertex) continue;
            demands_[factor.vertex].needs_memory = true;
            demands_[factor.vertex].uses.push_back({index});
        }
    }

    static Use own_use(int task, Shape shape) {
        return {task, symbol(shape.rows == 1 ? TaskIndex::zero : TaskIndex::row),
                symbol(shape.columns == 1 ? TaskIndex::zero : TaskIndex::column)};
    }

    Factor factor_of(VertexId id) const {
        Factor factor{id};
        while (graph_.recipe(factor.vertex).role == Form::Role::transpose) {
            factor = {graph_.vertices[factor.vertex].inputs[0], !factor.is_transposed};
        }
        return factor;
    }

    /// The task that the vertex would head.
    Task library_call(VertexId id) const {
        const Recipe& recipe = graph_.recipe(id);
        const std::vector<VertexId>& inputs = graph_.vertices[id].inputs;
        if (recipe.role == Form::Role::sparse_product) {
            return {.head = id, .doer = Task::Doer::sparse, .factors = {{{}, {inputs[0]}}}};
        }
        const auto [rows, columns] = recipe.domain;
        if (recipe.role != Form::Role::dense_product || recipe.length < min_blas_length ||
            (rows == 1 && columns == 1) || !fits(id) ||
            static_cast<double>(rows * columns) * recipe.length < min_blas_operations)
            return {id};
        const std::array factors{factor_of(inputs[0]), factor_of(inputs[recipe.factor])};
        for (const int side : {0, 1}) {
            // A factor whose elements are used once or a few times is better fused than stored.
            const VertexId factor = factors[side].vertex;
            const bool is_reused = (side == 0 ? columns : rows) >= min_blas_length;
            if (!graph_.node(factor).is_stored() && !(is_reused && fits(factor))) return {id};
        }
        return {.head = id, .doer = Task::Doer::blas, .factors = factors};
    }

    bool fits(VertexId id) const { return graph_.node(id).bytes() <= machine_.max_buffer_bytes; }

    /// For a stored vertex: its buffers and its width.
    Index parameters_of(VertexId id) const {
        const Node& node = graph_.node(id);
        return std::ssize(node.types) + (node.shape.columns > 1 ? 1 : 0);
    }

    /// The instructions of one copy.
    Index code_size(VertexId id) const {
        const Index length = graph_.recipe(id).length;
        return profiles_[id].instructions * (length <= max_unrolled_length ? length : 1);
    }

    std::map<int, Index> copies_by_task(VertexId id) const {
        std::map<int, Index> copies;
        for (const Use& use : demands_[id].uses) copies[use.task] += use.copies;
        return copies;
    }

    bool has_room(VertexId id) const {
        Index parameters = std::ssize(graph_.recipe(id).arguments);
        for (const VertexId input : graph_.vertices[id].inputs) parameters += parameters_of(input);
        return std::ranges::all_of(copies_by_task(id), [&](const auto& entry) {
            const auto [task, count] = entry;
            return sizes_[task].parameters + parameters <= max_parameters &&
                   sizes_[task].instructions + count * code_size(id) <= max_instructions &&
                   std::ssize(tasks_[task].fused) < max_fused;
        });
    }

    bool can_be_loop(VertexId id) const {
        const std::vector<Use>& uses = demands_[id].uses;
        if (uses.size() != 1 || uses[0].is_nested) return false;
        const Node& node = graph_.node(id);
        const Task& task = tasks_[uses[0].task];
        const Use own = own_use(uses[0].task, node.shape);
        return (node.recipe.kind == Kind::fold || node.recipe.kind == Kind::keyed) &&
               task.loop == no_vertex && graph_.node(task.head).shape == node.shape &&
               uses[0].row == own.row && uses[0].column == own.column;
    }

    bool can_inline(VertexId id) const {
        const Recipe& recipe = graph_.recipe(id);
        if (recipe.kind != Kind::fold) return recipe.kind == Kind::map;
        if (!fits(id)) return true;
        // A kernel of its own would have better tiles, but would compute every element.
        return recipe.longest <= max_inlined_length ||
               16 * evaluations(id) <= graph_.node(id).shape.size();
    }

    /// Whether its one use is of each element, once.
    bool covers_once(VertexId id) const {
        const std::vector<Use>& uses = demands_[id].uses;
        if (uses.size() != 1 || uses[0].repeats != 1) return false;
        const Task& task = tasks_[uses[0].task];
        const Recipe& head = graph_.recipe(task.head);
        if (head.kind != Kind::map && head.kind != Kind::fold) return false;
        std::array<Index, 4> extents{1, head.domain.rows, head.domain.columns, 1};
        if (is_in_loop(uses[0])) {
            const Recipe& loop = graph_.recipe(task.loop);
            if (loop.kind != Kind::fold || loop.is_ragged()) return false;
            extents.back() = loop.length;
        }
        const auto takes = [&](Symbol index, Index extent) {
            return index < std::ssize(extents) && std::exchange(extents[index], 1) == extent;
        };
        const Shape shape = graph_.node(id).shape;
        return takes(uses[0].row, shape.rows) && takes(uses[0].column, shape.columns) &&
               std::ranges::max(extents) == 1;
    }

    bool is_in_loop(const Use& use) const { return in_loop_[use.row] || in_loop_[use.column]; }

    double evaluations(VertexId id) const {
        double count = 0;
        for (const Use& use : demands_[id].uses) {
            const Task& task = tasks_[use.task];
            const Index length = is_in_loop(use) ? graph_.recipe(task.loop).length : 1;
            const VertexId walker = is_in_loop(use) ? task.loop : task.head;
            count += use.repeats * graph_.recipe(walker).domain.size() * length;
        }
        return count;
    }

    bool pays_to_store(VertexId id) const {
        const Node& node = graph_.node(id);
        if (2 * node.bytes() > machine_.max_buffer_bytes) return false;
        const double passes = copies_by_task(id).size();
        const double count = evaluations(id);
        const double size = node.shape.size();
        const Profile& profile = profiles_[id];
        const double sweeps = std::min(count / size, passes);
        const bool is_strided = profile.contiguous[row_axis] > 0 &&
                                demands_[id].uses[0].column == symbol(TaskIndex::column);
        const double operations = profile.operations + (is_strided ? strided_load_operations : 0);
        const double recomputing = count * operations * machine_.operation_cost() +
                                   sweeps * profile.source_bytes * machine_.byte_cost();
        // Members that use an element many times mostly need each other's.
        const double transfers = count > 2 * passes * size ? machine_.sharing_cost() : 0;
        const double storing =
            (size * operations + count * node.types.size()) * machine_.operation_cost() +
            (profile.source_bytes + (1 + sweeps) * node.bytes()) * machine_.byte_cost() +
            node.bytes() * transfers + machine_.launch_cost();
        return storing < recomputing;
    }

    /// What a second evaluation needs too is likely to be needed by a third. Keeping it also stops
    /// a loop's graph from growing.
    bool is_worth_keeping(VertexId id) const {
        const Node& node = graph_.node(id);
        const Profile& profile = profiles_[id];
        return node.was_computed && demands_[id].has_new_consumer && fits(id) &&
               profile.operations > node.types.size() &&
               node.bytes() <= std::max(profile.source_bytes, max_freely_kept_bytes);
    }

    Symbol symbol_of(VertexId id, Id index, const Access& access, const Use& use) {
        const Instruction& instruction = graph_.recipe(id).code[index];
        const bool is_loop = tasks_[use.task].loop == id;
        if (instruction.op == Op::literal && instruction.detail == 0)
            return symbol(TaskIndex::zero);
        if (instruction.op == Op::axis) {
            if (instruction.detail == row_axis) return use.row;
            if (instruction.detail == column_axis) return use.column;
            if (is_loop) return symbol(TaskIndex::inner);
        }
        const auto [entry, is_new] =
            symbols_.try_emplace({id, index, use.task, use.row, use.column}, in_loop_.size());
        if (is_new) {
            in_loop_.push_back(((access.axes & only(row_axis)) != 0 && in_loop_[use.row]) ||
                               ((access.axes & only(column_axis)) != 0 && in_loop_[use.column]) ||
                               ((access.axes & only(inner_axis)) != 0 && is_loop));
        }
        return entry->second;
    }

    void expand(VertexId id, const Use& use, bool is_stored) {
        Task& task = tasks_[use.task];
        Size& size = sizes_[use.task];
        const Node& node = graph_.node(id);
        if (task.fused.empty() || task.fused.back() != id) {
            task.fused.push_back(id);
            size.parameters +=
                std::ssize(node.recipe.arguments) - (is_stored ? 0 : parameters_of(id));
        }
        size.instructions += use.copies * code_size(id);
        for (const Access& access : profiles_[id].accesses) {
            Use next{use.task,
                     symbol_of(id, access.row, access, use),
                     symbol_of(id, access.column, access, use),
                     use.repeats,
                     use.copies,
                     use.is_nested || (node.recipe.kind == Kind::fold && task.loop != id)};
            if ((access.axes & only(inner_axis)) != 0 && task.loop != id) {
                next.repeats *= node.recipe.length;
                if (node.recipe.length <= max_unrolled_length) next.copies *= node.recipe.length;
            }
            add_use(access.input, next);
            demands_[access.input].has_new_consumer |= !node.was_computed;
        }
    }

    void add_use(VertexId id, const Use& use) {
        std::vector<Use>& uses = demands_[id].uses;
        const auto is_same = [&](const Use& other) {
            return other.task == use.task && other.row == use.row && other.column == use.column;
        };
        if (const auto known = std::ranges::find_if(uses, is_same); known != uses.end()) {
            known->is_nested |= use.is_nested;
        } else {
            uses.push_back(use);
        }
        Size& size = sizes_[use.task];
        if (std::ranges::count(size.touched, id) != 0) return;
        size.touched.push_back(id);
        size.parameters += parameters_of(id);
    }

    const Graph& graph_;
    const std::vector<Profile>& profiles_;
    const Machine& machine_;
    std::vector<Demand> demands_;
    std::vector<Task> tasks_;
    std::vector<Size> sizes_;
    std::map<std::array<int, 5>, Symbol> symbols_;
    /// Whether each symbol changes in its task's loop.
    std::vector<bool> in_loop_{false, false, false, true};
};

}  // namespace

std::vector<Task> fuse(const Graph& graph, const std::vector<Profile>& profiles,
                       const Machine& machine) {
    return Fusion(graph, profiles, machine).run();
}

}  // namespace yoke::algebra

#include "tests/api/kernel_generator.hpp"

#include <bit>
#include <sstream>
#include <stdexcept>

namespace yoke::api_test {
namespace {

constexpr int max_step = 4;

/// What an expression can see while the host runs one work-item.
struct Scope {
    const GeneratedLaunch& launch;
    const Bytes& in;
    Triple position{};  ///< Global ids less the offset.
    long x = 0, y = 0, z = 0, cell = 0, k = 0;

    cl_uint load(long index) const {
        cl_uint value = 0;
        std::memcpy(&value, &in.at(index * sizeof value), sizeof value);
        return value;
    }
};

/// An `int` expression: its source text and its meaning.
struct Term {
    Term(std::string text, std::function<long(const Scope&)> value)
        : text(std::move(text)), value(std::move(value)) {}
    Term(int number) : Term(std::to_string(number), [=](const Scope&) { return number; }) {}

    std::string text;
    std::function<long(const Scope&)> value;
};

template <class Operation>
Term join(const std::string& text, const Term& a, const Term& b, Operation operation) {
    return {text, [=, a = a.value, b = b.value](const Scope& scope) -> long {
                return operation(a(scope), b(scope));
            }};
}

template <class Operation>
Term infix(const Term& a, const char* symbol, const Term& b, Operation operation) {
    return join("(" + a.text + " " + symbol + " " + b.text + ")", a, b, operation);
}

Term operator+(const Term& a, const Term& b) {
    return infix(a, "+", b, std::plus{});
}
Term operator-(const Term& a, const Term& b) {
    return infix(a, "-", b, std::minus{});
}
Term operator*(const Term& a, const Term& b) {
    return infix(a, "*", b, std::multiplies{});
}
Term operator/(const Term& a, const Term& b) {
    return infix(a, "/", b, std::divides{});
}
Term operator%(const Term& a, const Term& b) {
    return infix(a, "%", b, std::modulus{});
}
Term operator<(const Term& a, const Term& b) {
    return infix(a, "<", b, std::less{});
}
Term both(const Term& a, const Term& b) {
    return infix(a, "&&", b, std::logical_and{});
}
Term either(const Term& a, const Term& b) {
    return infix(a, "||", b, std::logical_or{});
}
Term lesser(const Term& a, const Term& b) {
    return join("min(" + a.text + ", " + b.text + ")", a, b, std::ranges::min);
}
Term greater(const Term& a, const Term& b) {
    return join("max(" + a.text + ", " + b.text + ")", a, b, std::ranges::max);
}
Term clamped(const Term& a, const Term& high) {
    return {"clamp(" + a.text + ", 0, " + high.text + ")", lesser(greater(a, 0), high).value};
}
Term low_byte_of_input(const Term& index) {
    return {"(int)(in[" + index.text + "] & 255)",
            [=](const Scope& scope) { return scope.load(index.value(scope)) & 255; }};
}

Term variable(const char* name, long Scope::*member) {
    return {name, [=](const Scope& scope) { return scope.*member; }};
}
Term argument(const char* name, cl_int GeneratedLaunch::*member) {
    return {name, [=](const Scope& scope) { return scope.launch.*member; }};
}

/// The work-item functions for one axis.
struct Axis {
    Term query(const char* name, size_t (*answer)(const Range&, size_t position, int axis)) const {
        return {"(int)" + std::string(name) + "(" + std::to_string(index) + ")",
                [answer, axis = index](const Scope& scope) {
                    return answer(scope.launch.range, scope.position[axis], axis);
                }};
    }

    int index;
    Term global_id =
        query("get_global_id", [](auto& r, size_t p, int a) { return p + r.offset[a]; });
    Term global_size = query("get_global_size", [](auto& r, size_t, int a) { return r.global[a]; });
    Term offset = query("get_global_offset", [](auto& r, size_t, int a) { return r.offset[a]; });
    Term local_id = query("get_local_id", [](auto& r, size_t p, int a) { return p % r.local[a]; });
    Term local_size = query("get_local_size", [](auto& r, size_t, int a) { return r.local[a]; });
    Term group_id = query("get_group_id", [](auto& r, size_t p, int a) { return p / r.local[a]; });
    Term group_count =
        query("get_num_groups", [](auto& r, size_t, int a) { return r.global[a] / r.local[a]; });
};

/// The loop `for (int k = first; k < end; k += stride) out[index] = ...`.
struct Store {
    Term index;
    Term first = 0;
    Term end = 1;
    Term stride = 1;
};

struct Recipe {
    std::vector<Term> coordinates;  ///< x, y and z: apart for different items, below the extents.
    Term cell;                      ///< Apart for different items, below the extents' product.
    Term guard;
    bool returns_early;
    Store store;
    std::vector<Term> reads;
    bool in_place;
    size_t element_size;
};

class RecipeMaker {
public:
    explicit RecipeMaker(std::mt19937& random) : random_(random) {}

    Recipe make(unsigned number, cl_uint dimensions) {
        std::vector<Term> coordinates(3, 0);
        for (int axis = 0; axis < static_cast<int>(dimensions); ++axis) {
            coordinates[axis] = coordinate({axis});
        }
        const Term row_major = (z_ * height_ + y_) * width_ + x_;
        return {.coordinates = coordinates,
                .cell = pick({row_major, row_major, (x_ * height_ + y_) * depth_ + z_}),
                .guard = guard(),
                .returns_early = random_() % 2 == 0,
                .store = store(number),
                .reads = {read(), read()},
                .in_place = random_() % 3 == 0,
                .element_size = std::array<size_t, 6>{1, 2, 4, 4, 4, 8}[random_() % 6]};
    }

private:
    Term pick(const std::vector<Term>& choices) { return choices[random_() % choices.size()]; }

    Term coordinate(const Axis& axis) {
        const Term position = axis.global_id - axis.offset;
        return pick({axis.global_id, axis.global_id, position,
                     axis.group_id * axis.local_size + axis.local_id,
                     axis.global_size - 1 - position,
                     (axis.group_count - 1 - axis.group_id) * axis.local_size + axis.local_id});
    }

    Term guard() {
        return pick({1, 1, x_ < limit_, limit_ < cell_ + 3, x_ % 3 < 2,
                     both(Term{0} < x_, x_ + y_ < limit_), either(x_ < 2, limit_ < x_),
                     low_byte_of_input(cell_) < 128});
    }

    Store store(unsigned number) {
        const Term row = (z_ * height_ + y_) * width_;
        const std::vector<Store> stores{
            {cell_},
            {cell_ + limit_},
            {cell_ * 3 + 1},
            {cell_ * step_},
            {cells_ - 1 - cell_},
            {cell_ / step_ * (step_ + 1) + cell_ % step_},
            {cell_ % step_ * cells_ + cell_ / step_},
            {cell_ * step_ + k_, 0, step_},
            {k_ * cells_ + cell_, 0, step_},
            {cell_ * max_step + k_, x_ % 2, max_step, 2},
            {row + k_, x_, limit_, Axis{0}.global_size},
        };
        return stores[number % stores.size()];
    }

    Term read() {
        return pick({cell_, greater(cell_ - 1, 0), lesser(cell_ + width_, cells_ - 1),
                     clamped(cell_ + limit_ - 9, cells_ - 1), cell_ / 2, cell_ % step_,
                     (cell_ + limit_) % cells_, cells_ - 1 - cell_, cell_ * 2 + k_,
                     y_ * width_ + k_, x_ * height_ + y_, low_byte_of_input(cell_) % cells_});
    }

    std::mt19937& random_;
    Term x_ = variable("x", &Scope::x);
    Term y_ = variable("y", &Scope::y);
    Term z_ = variable("z", &Scope::z);
    Term cell_ = variable("cell", &Scope::cell);
    Term k_ = variable("k", &Scope::k);
    Term width_ = argument("width", &GeneratedLaunch::width);
    Term height_ = argument("height", &GeneratedLaunch::height);
    Term depth_ = argument("depth", &GeneratedLaunch::depth);
    Term step_ = argument("step", &GeneratedLaunch::step);
    Term limit_ = argument("limit", &GeneratedLaunch::limit);
    Term cells_ = width_ * height_ * depth_;
};

std::string source_of(const std::string& name, const Recipe& recipe) {
    constexpr const char* types[] = {"uchar", "ushort", "uint", "ulong"};
    const Store& store = recipe.store;
    std::ostringstream text;
    text << "kernel void " << name << "(global " << types[std::countr_zero(recipe.element_size)]
         << "* out, global const uint* in,\n"
         << "        int width, int height, int depth, int step, int limit) {\n";
    for (int axis = 0; axis < 3; ++axis) {
        text << "    int "
             << "xyz"[axis] << " = " << recipe.coordinates[axis].text << ";\n";
    }
    text << "    int cell = " << recipe.cell.text << ";\n"
         << (recipe.returns_early ? "    if (!" : "    if (0 != ") << recipe.guard.text
         << (recipe.returns_early ? ") return;\n" : ")\n")
         << "    for (int k = " << store.first.text << "; k < " << store.end.text
         << "; k += " << store.stride.text << ") {\n"
         << "        uint value = cell + k;\n";
    for (const Term& read : recipe.reads) {
        text << "        value = value * 31 + in[" << read.text << "];\n";
    }
    text << "        out[" << store.index.text << "] " << (recipe.in_place ? "+=" : "=")
         << " value;\n    }\n}\n";
    return text.str();
}

void run_item(const Recipe& recipe, Scope scope, Bytes& out, std::vector<bool>& written) {
    scope.x = recipe.coordinates[0].value(scope);
    scope.y = recipe.coordinates[1].value(scope);
    scope.z = recipe.coordinates[2].value(scope);
    scope.cell = recipe.cell.value(scope);
    if (!recipe.guard.value(scope)) return;
    const Store& store = recipe.store;
    for (scope.k = store.first.value(scope); scope.k < store.end.value(scope);
         scope.k += store.stride.value(scope)) {
        auto value = static_cast<cl_uint>(scope.cell + scope.k);
        for (const Term& read : recipe.reads) value = value * 31 + scope.load(read.value(scope));

        const size_t index = store.index.value(scope);
        if (written.at(index)) throw std::logic_error("the generated kernel has a race");
        written[index] = true;
        // Little-endian, so the low bytes of a wide sum are the narrow sum.
        cl_ulong element = 0;
        cl_uchar* address = &out[index * recipe.element_size];
        if (recipe.in_place) std::memcpy(&element, address, recipe.element_size);
        element += value;
        std::memcpy(address, &element, recipe.element_size);
    }
}

void interpret(const Recipe& recipe, const GeneratedLaunch& launch, Bytes& out, const Bytes& in) {
    std::vector<bool> written(out.size() / recipe.element_size);
    const Triple& size = launch.range.global;
    for (size_t z = 0; z < size[2]; ++z) {
        for (size_t y = 0; y < size[1]; ++y) {
            for (size_t x = 0; x < size[0]; ++x) {
                run_item(recipe, {launch, in, {x, y, z}}, out, written);
            }
        }
    }
}

}  // namespace

size_t GeneratedLaunch::buffer_size_bytes() const {
    return sizeof(cl_ulong) * max_step * width * height * depth;
}

GeneratedKernel generate_kernel(unsigned number, std::mt19937& random) {
    const cl_uint dimensions = 1 + number % 3;
    const Recipe recipe = RecipeMaker(random).make(number, dimensions);
    const std::string name = "generated_" + std::to_string(number);
    return {name, source_of(name, recipe), dimensions, std::bind_front(interpret, recipe)};
}

GeneratedLaunch generate_launch(cl_uint dimensions, std::mt19937& random) {
    constexpr Triple local_sizes[] = {{group_size, 1, 1}, {4, 3, 1}, {2, 2, 2}};
    constexpr size_t most_groups[] = {20, 6, 4};
    GeneratedLaunch launch{{.dimensions = dimensions, .local = local_sizes[dimensions - 1]}};
    Range& range = launch.range;
    const bool has_offset = random() % 2 == 0;
    cl_int* extents[] = {&launch.width, &launch.height, &launch.depth};
    for (cl_uint axis = 0; axis < dimensions; ++axis) {
        range.global[axis] = range.local[axis] * (1 + random() % most_groups[dimensions - 1]);
        range.offset[axis] = has_offset ? random() % 4 : 0;
        *extents[axis] = static_cast<cl_int>(range.offset[axis] + range.global[axis]);
        // Rows longer than the launch leave gaps, and give grid-stride loops more than one turn.
        if (random() % 2 == 0) *extents[axis] += random() % (axis == 0 ? 2 * range.global[0] : 2);
    }
    launch.step = 1 + random() % max_step;
    launch.limit = launch.width - random() % launch.width / 2;
    return launch;
}

}  // namespace yoke::api_test

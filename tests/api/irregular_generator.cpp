#include "tests/api/irregular_generator.hpp"

namespace yoke::api_test::irregular {
namespace {

using std::to_string;

struct Zone {
    size_t offset = 0;
    std::string address;

    std::string as(const std::string& type) const {
        return "((global " + type + "*)" + address + ")";
    }
};

/// A number below `items`, for each item.
struct Index {
    std::string text;
    std::function<size_t(const Words& order, size_t item)> of;
};

cl_uint word_at(const cl_uchar* memory, size_t offset) {
    cl_uint word = 0;
    std::memcpy(&word, memory + offset, sizeof word);
    return word;
}

void set_word(cl_uchar* memory, size_t offset, cl_uint word) {
    std::memcpy(memory + offset, &word, sizeof word);
}

class Generator {
public:
    Generator(bool shares_pointer, std::mt19937& random) : random_(random) {
        for (size_t zone = 0; zone < zones_in_pointer * pointer_count; ++zone) {
            const size_t from_pointer =
                (shares_pointer ? zone : zone % zones_in_pointer) * zone_bytes;
            zones_.push_back({zone * zone_bytes, "(p" + to_string(zone / zones_in_pointer) + " + " +
                                                     to_string(from_pointer) + ")"});
        }
        std::ranges::shuffle(zones_, random);
        input_ = take_zone();
    }

    GeneratedKernel run(const std::string& name) {
        kernel_ = {name, "kernel void " + name +
                             "(global uchar* p0, global uchar* p1, global uchar* p2,\n"
                             "    global const uint* order, uint wanted) {\n  const uint i = "
                             "get_global_id(0);\n"};
        using Maker = void (Generator::*)();
        constexpr Maker makers[] = {&Generator::add_store,  &Generator::add_store,
                                    &Generator::add_atomic, &Generator::add_atomic,
                                    &Generator::add_planes, &Generator::add_flag,
                                    &Generator::add_search};
        for (size_t count = 1 + below(3); count > 0; --count)
            (this->*makers[below(std::size(makers))])();
        kernel_.source += "}\n";
        return kernel_;
    }

private:
    size_t below(size_t limit) { return random_() % limit; }

    Zone take_zone() {
        Zone zone = zones_.back();
        zones_.pop_back();
        return zone;
    }

    void add(const std::string& text, GeneratedKernel::Statement statement) {
        kernel_.source += "  " + text + "\n";
        kernel_.statements.push_back(std::move(statement));
    }

    Index permutation() {
        switch (below(4)) {
            case 0: return {"order[i]", [](const Words& order, size_t i) { return order[i]; }};
            case 1:
                return {"(order[i] & 255)", [](const Words& order, size_t i) { return order[i]; }};
            case 2:
                return {"(i % 16 * 16 + i / 16)",
                        [](const Words&, size_t i) { return i % 16 * 16 + i / 16; }};
            default: return {"(i * 37 % 256)", [](const Words&, size_t i) { return i * 37 % 256; }};
        }
    }

    /// A word that an earlier kernel may have left on any member.
    auto gathered(std::string& text) {
        const Index from = permutation();
        text = "(" + input_.as("uint") + "[" + from.text + "] + i)";
        return [from, base = input_.offset](const cl_uchar* memory, const Words& order, size_t i) {
            return word_at(memory, base + 4 * from.of(order, i)) + static_cast<cl_uint>(i);
        };
    }

    void add_store() {
        const auto [type, size] = std::vector<std::pair<std::string, size_t>>{
            {"uchar", 1}, {"ushort", 2}, {"uint", 4}, {"uint2", 8}, {"uint4", 16}}[below(5)];
        const Zone zone = take_zone();
        const Index to = permutation();
        std::string text;
        const auto value_of = gathered(text);
        add(zone.as(type) + "[" + to.text + "] = (" + type + ")" + text + ";",
            [=, size = size](cl_uchar* memory, const Words& order, cl_uint, size_t i) {
                const Words lanes(4, value_of(memory, order, i));
                std::memcpy(memory + zone.offset + to.of(order, i) * size, lanes.data(), size);
            });
    }

    void add_planes() {
        const Zone zone = take_zone();
        add("for (uint j = i; j < 1000; j += get_global_size(0)) " + zone.as("uint") + "[j] += j;",
            [=](cl_uchar* memory, const Words&, cl_uint, size_t i) {
                for (size_t j = i; j < 1000; j += items) {
                    set_word(memory, zone.offset + 4 * j, word_at(memory, zone.offset + 4 * j) + j);
                }
            });
    }

    void add_atomic() {
        struct Kind {
            const char* function;
            const char* type;
            cl_uint (*apply)(cl_uint, cl_uint);
        };
        constexpr Kind kinds[] = {
            {"add", "uint", [](cl_uint a, cl_uint b) { return a + b; }},
            {"sub", "int", [](cl_uint a, cl_uint b) { return a - b; }},
            {"min", "uint", [](cl_uint a, cl_uint b) { return std::min(a, b); }},
            {"max", "uint", [](cl_uint a, cl_uint b) { return std::max(a, b); }},
            {"min", "int", [](cl_uint a, cl_uint b) { return cl_int(a) < cl_int(b) ? a : b; }},
            {"max", "int", [](cl_uint a, cl_uint b) { return cl_int(a) > cl_int(b) ? a : b; }},
            {"and", "uint", [](cl_uint a, cl_uint b) { return a & b; }},
            {"or", "uint", [](cl_uint a, cl_uint b) { return a | b; }},
            {"xor", "uint", [](cl_uint a, cl_uint b) { return a ^ b; }}};
        const Kind kind = kinds[below(std::size(kinds))];
        const Zone zone = take_zone();
        const Index to = permutation();
        const size_t bins = 1 + below(90);
        std::string text;
        const auto value_of = gathered(text);
        add(std::string("atomic_") + kind.function + "(" + zone.as(kind.type) + " + " + to.text +
                " % " + to_string(bins) + ", (" + kind.type + ")" + text + ");",
            [=](cl_uchar* memory, const Words& order, cl_uint, size_t i) {
                const size_t at = zone.offset + to.of(order, i) % bins * 4;
                set_word(memory, at, kind.apply(word_at(memory, at), value_of(memory, order, i)));
            });
    }

    void add_flag() {
        const Zone zone = take_zone();
        add("if (order[i] < wanted) " + zone.address + "[3] = wanted;",
            [=](cl_uchar* memory, const Words& order, cl_uint wanted, size_t i) {
                if (order[i] < wanted) memory[zone.offset + 3] = wanted;
            });
    }

    /// `wanted` items take a ticket. Which gets which does not show.
    void add_search() {
        const Zone zone = take_zone();
        const std::string words = zone.as("uint");
        add("if (order[i] < wanted) " + words + "[1 + atomic_inc(" + words + ") % 256] = wanted;",
            [=](cl_uchar* memory, const Words& order, cl_uint wanted, size_t i) {
                if (order[i] >= wanted) return;
                const cl_uint ticket = word_at(memory, zone.offset);
                set_word(memory, zone.offset, ticket + 1);
                set_word(memory, zone.offset + 4 + ticket % 256 * 4, wanted);
            });
    }

    std::mt19937& random_;
    std::vector<Zone> zones_;
    Zone input_;
    GeneratedKernel kernel_;
};

}  // namespace

GeneratedKernel generate_kernel(const std::string& name, bool shares_pointer,
                                std::mt19937& random) {
    return Generator(shares_pointer, random).run(name);
}

}  // namespace yoke::api_test::irregular

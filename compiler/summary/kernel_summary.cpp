#include "compiler/summary/kernel_summary.hpp"

#include <xxhash.h>

#include <concepts>
#include <cstring>
#include <type_traits>

#include "compiler/summary/access_model.hpp"

namespace yoke::compiler {
namespace {

/// Seeds the checksum, so that a summary of another version reads as damaged.
constexpr std::uint64_t format_version = 3;

template <class T>
concept Scalar = std::is_integral_v<T> || std::is_enum_v<T>;

template <class T, class Record>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Record>;

// Each record lists its fields once, for both directions.
void fields(auto& archive, MaybeConst<Node> auto& node) {
    archive(node.op, node.width, node.scope, node.immediate);
    for (auto& operand : node.operands) archive(operand);
}
void fields(auto& archive, MaybeConst<Loop> auto& loop) {
    archive(loop.parent, loop.entered, loop.continues);
}
void fields(auto& archive, MaybeConst<Recurrence> auto& recurrence) {
    archive(recurrence.loop, recurrence.first, recurrence.next);
}
void fields(auto& archive, MaybeConst<Access> auto& access) {
    archive(access.argument, access.kind, access.loop, access.guard, access.offset,
            access.size_bytes, access.alignment_bytes, access.operation);
}
void fields(auto& archive, MaybeConst<AccessModel> auto& model) {
    archive(model.nodes, model.loops, model.recurrences, model.accesses, model.stated);
}
void fields(auto& archive, MaybeConst<KernelSummary> auto& summary) {
    archive(summary.whole_reason, summary.needs_lockstep, summary.footprint_arguments,
            summary.prints, summary.index_arguments, summary.stored_types,
            summary.ignored_directives);
}

struct Writer {
    std::string bytes;

    void operator()(const auto&... values) { (write(values), ...); }

    template <class T>
    void write(const T& value) {
        if constexpr (Scalar<T>) {
            bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
        } else if constexpr (requires { value.size(); }) {
            write(static_cast<std::uint32_t>(value.size()));
            for (const auto& element : value) write(element);
        } else {
            fields(*this, value);
        }
    }
};

struct Reader {
    std::string_view rest;
    bool failed = false;

    void operator()(auto&... values) { (read(values), ...); }

    void read(bool& value) {
        std::uint8_t byte = 0;
        read(byte);
        value = byte != 0;
    }

    template <class T>
    void read(T& value) {
        if constexpr (Scalar<T>) {
            failed |= rest.size() < sizeof value;
            if (failed) return;
            std::memcpy(&value, rest.data(), sizeof value);
            rest.remove_prefix(sizeof value);
        } else if constexpr (requires { value.size(); }) {
            std::uint32_t size = 0;
            read(size);
            value.clear();
            while (value.size() < size && !failed) {
                value.push_back({});
                read(value.back());
            }
        } else {
            fields(*this, value);
        }
    }
};

std::uint64_t checksum(std::string_view bytes) {
    return XXH64(bytes.data(), bytes.size(), format_version);
}

}  // namespace

std::string serialize(const KernelSummary& summary) {
    Writer body;
    body(summary, summary.accesses != nullptr);
    if (summary.accesses) body(*summary.accesses);
    Writer header;
    header(checksum(body.bytes));
    return header.bytes + body.bytes;
}

std::optional<KernelSummary> parse_kernel_summary(std::string_view bytes) {
    Reader reader{bytes};
    std::uint64_t stated_checksum = 0;
    reader(stated_checksum);
    if (reader.failed || stated_checksum != checksum(reader.rest)) return std::nullopt;

    KernelSummary summary;
    bool has_model = false;
    reader(summary, has_model);
    if (has_model) {
        AccessModel model;
        reader(model);
        if (!is_well_formed(model)) return std::nullopt;
        summary.accesses = std::make_shared<const AccessModel>(std::move(model));
    }
    if (reader.failed || !reader.rest.empty()) return std::nullopt;
    return summary;
}

}  // namespace yoke::compiler

#include "cli/trace/reader.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <system_error>

namespace yoke::trace {
namespace {

using Json = nlohmann::json;

constexpr std::uint64_t newest_version = 1;
/// Thirty years in microseconds. Sums of such numbers stay finite.
constexpr double largest_number = 1e15;

/// A value with the name of its field. Each conversion checks it, and throws std::invalid_argument.
class Field {
public:
    Field(const Json* value, std::string_view name) : value_(value), name_(name) {}

    bool is_present() const { return value_ != nullptr && !value_->is_null(); }
    bool holds(std::string_view text) const {
        return is_present() && value_->is_string() && this->text() == text;
    }

    Field operator[](std::string_view name) const {
        expect(&Json::is_object, "an object");
        const auto found = value_->find(name);
        return {found == value_->end() ? nullptr : &*found, name};
    }

    const std::string& text() const {
        return expect(&Json::is_string, "text").get_ref<const std::string&>();
    }
    std::uint64_t count() const { return expect(&Json::is_number_unsigned, "a whole number"); }
    bool flag() const { return is_present() && expect(&Json::is_boolean, "true or false"); }

    /// A member's clock may put a time just before the start.
    double time() const {
        const double value = expect(&Json::is_number, "a number");
        require(std::abs(value) <= largest_number, "is out of range");
        return value;
    }
    double amount() const {
        require(time() >= 0, "is negative");
        return time();
    }
    std::size_t index(std::size_t member_count) const {
        require(count() < member_count, "names no member");
        return count();
    }

    std::string text_or_empty() const { return is_present() ? text() : ""; }
    std::uint64_t count_or_zero() const { return is_present() ? count() : 0; }
    std::optional<double> amount_if_any() const {
        return is_present() ? std::optional(amount()) : std::nullopt;
    }

    /// Empty if the field is absent.
    template <class Read>
    auto list(Read read) const {
        std::vector<std::invoke_result_t<Read, Field>> items;
        if (!is_present()) return items;
        items.reserve(expect(&Json::is_array, "a list").size());
        for (const Json& item : *value_) items.push_back(std::invoke(read, Field(&item, name_)));
        return items;
    }

    template <std::size_t size>
    std::array<std::uint64_t, size> counts() const {
        require(expect(&Json::is_array, "a list").size() == size, "has the wrong length");
        std::array<std::uint64_t, size> values{};
        for (std::size_t at = 0; at < size; ++at) values[at] = Field(&(*value_)[at], name_).count();
        return values;
    }

    void require(bool condition, std::string_view fault) const {
        if (!condition) throw std::invalid_argument(fmt::format("'{}' {}", name_, fault));
    }

private:
    const Json& expect(bool (Json::*is_kind)() const noexcept, const char* kind) const {
        require(is_present(), "is missing");
        if (!(value_->*is_kind)()) require(false, fmt::format("is not {}", kind));
        return *value_;
    }

    const Json* value_;
    std::string_view name_;
};

Json parse(std::string_view text) {
    Json value = Json::parse(text, nullptr, false);
    if (value.is_discarded()) throw std::invalid_argument("an event is not valid JSON");
    return value;
}

Member member_from(Field member) {
    return {.name = member["name"].text(),
            .kind = member["kind"].text(),
            .peak_rate = member["peak_rate"].amount(),
            .weight = member["weight"].amount(),
            .slow = member["slow"].amount_if_any().value_or(1),
            .link_bytes_per_second = member["link_bytes_per_second"].amount_if_any().value_or(0),
            .shares_host_memory = member["shares_host_memory"].flag(),
            .compute_units = member["compute_units"].count(),
            .capacity_bytes = member["capacity_bytes"].count()};
}

Header header_from(Field args) {
    Header header{args["program"].text(), args["policy"].text(), args["members"].list(member_from)};
    args["members"].require(!header.members.empty() && header.members.size() <= Reader::max_members,
                            fmt::format("does not list 1 to {} members", Reader::max_members));
    header.lead = args["lead"].index(header.members.size());
    return header;
}

Period period_of(Field event) {
    return {event["ts"].time(), event["dur"].amount()};
}

GroupBox box_from(Field owner) {
    if (!owner["begin"].is_present()) return {owner["groups"].count_or_zero()};
    return {owner["groups"].count(), owner["begin"].counts<3>(), owner["end"].counts<3>()};
}

ByteHull hull_from(Field hull) {
    const auto [begin, end, bytes] = hull.counts<3>();
    hull.require(begin <= end, "ends before it begins");
    return {begin, end, bytes};
}

BufferUse buffer_use_from(Field use) {
    const auto [begin, end] = use["range"].counts<2>();
    use["range"].require(begin <= end, "ends before it begins");
    const std::string& access = use["access"].text();
    return {.buffer = use["buffer"].count(),
            .size_bytes = use["size"].count(),
            .used = {begin, end, use["bytes"].count()},
            .is_read = access != "write",
            .is_written = access != "read"};
}

Operation operation_from(Field event, OperationKind kind, std::size_t member_count) {
    const Field args = event["args"];
    return {.kind = kind,
            .name = event["name"].text(),
            .period = period_of(event),
            .member = args["member"].index(member_count),
            .command = args["command"].count_or_zero(),
            .bytes = kind == OperationKind::kernel ? 0 : args["bytes"].count(),
            .box = box_from(args),
            .purpose = args["purpose"].text_or_empty()};
}

Command command_from(Field event) {
    const Field args = event["args"];
    return {.name = event["name"].text(),
            .period = period_of(event),
            .number = args["command"].count(),
            .queue = args["queue"].count(),
            .thread = args["thread"].count(),
            .enqueued_us = args["enqueued_us"].time(),
            .is_out_of_order = args["out_of_order"].flag(),
            .is_blocking = args["blocking"].flag(),
            .has_failed = args["failed"].flag(),
            .after = args["after"].list(&Field::count),
            .buffers = args["buffers"].list(buffer_use_from)};
}

Share share_from(Field share, std::size_t member_count, std::size_t buffer_count) {
    const auto hulls = [&](Field field) {
        std::vector<ByteHull> all = field.list(hull_from);
        field.require(all.empty() || all.size() == buffer_count, "does not match 'buffers'");
        return all;
    };
    return {share["member"].index(member_count), box_from(share),
            share["predicted_us"].amount_if_any(), hulls(share["needs"]), hulls(share["writes"])};
}

Launch launch_from(Field event, std::size_t member_count) {
    const Field args = event["args"];
    Launch launch{.command = command_from(event),
                  .policy = args["policy"].text(),
                  .dimensions = args["dimensions"].count(),
                  .offset = args["offset"].counts<3>(),
                  .global_size = args["global"].counts<3>(),
                  .local_size = args["local"].counts<3>(),
                  .is_split = args["split"].flag(),
                  .whole_reason = args["reason"].text_or_empty(),
                  .is_unsplittable = args["unsplittable"].flag(),
                  .predicted_us = args["predicted_us"].amount_if_any()};
    args["dimensions"].require(launch.dimensions >= 1 && launch.dimensions <= 3, "is not 1 to 3");
    launch.shares = args["shares"].list([&](Field share) {
        return share_from(share, member_count, launch.command.buffers.size());
    });
    return launch;
}

Outline outline_from(Field args) {
    return {args["command"].count(), args["reason"].text_or_empty(), args["merges"].flag(),
            args["shares"].list([](Field share) {
                return share_from(share, 1, share["needs"].list(hull_from).size());
            })};
}

HostWork host_work_from(Field event) {
    const Field args = event["args"];
    return {event["name"].text(), period_of(event), args["command"].count_or_zero(),
            args["kernel"].text_or_empty()};
}

Wait wait_from(Field event) {
    const Field args = event["args"];
    return {event["name"].text(), period_of(event), args["thread"].count(),
            args["queue"].count_or_zero(), args["commands"].list(&Field::count)};
}

BufferChange buffer_change_from(Field event) {
    const Field args = event["args"];
    return {event["name"].holds("release"), event["ts"].time(), args["buffer"].count(),
            args["size"].count()};
}

std::optional<Event> event_from(Field event, std::size_t member_count) {
    using enum OperationKind;
    constexpr std::pair<std::string_view, OperationKind> operations[] = {{"kernel", kernel},
                                                                         {"fill", fill},
                                                                         {"copy", copy},
                                                                         {"upload", upload},
                                                                         {"download", download}};
    const std::string& category = event["cat"].text();
    for (const auto& [name, kind] : operations) {
        if (category == name) return operation_from(event, kind, member_count);
    }
    if (category == "launch") return launch_from(event, member_count);
    if (category == "command") return command_from(event);
    if (category == "host") return host_work_from(event);
    if (category == "wait") return wait_from(event);
    if (category == "buffer") return buffer_change_from(event);
    return std::nullopt;
}

std::runtime_error foreign(const std::string& path, const char* cause) {
    return std::runtime_error(
        fmt::format("{} is not a trace from yoke run --trace: {}", path, cause));
}

ObjectStream open_objects(const std::string& path) {
    // A stream's own error, as for a folder, gives the cause in its code alone.
    try {
        return ObjectStream(path);
    } catch (const std::system_error& error) {
        throw std::runtime_error(fmt::format("cannot read {}: {}", path, error.code().message()));
    } catch (const std::invalid_argument& error) {
        throw foreign(path, error.what());
    }
}

}  // namespace

Reader::Reader(std::string path) : path_(std::move(path)), objects_(open_objects(path_)) {
    read_header();
}

void Reader::read_header() {
    bool is_ours = false;
    try {
        const std::optional<std::string_view> text = objects_.next();
        if (!text) throw std::runtime_error(path_ + " is truncated before the end of its header");
        const Json json = parse(*text);
        const Field event(&json, "event");
        is_ours = event["name"].holds("yoke_trace") && event["args"]["format"].holds("yoke-trace");
        if (!is_ours) throw std::invalid_argument("its first event is not Yoke's header");
        const std::uint64_t version = event["args"]["version"].count();
        if (version > newest_version) {
            throw std::runtime_error(
                fmt::format("{} has trace format {}, and this Yoke reads up to {}; use a newer one",
                            path_, version, newest_version));
        }
        header_ = header_from(event["args"]);
    } catch (const std::invalid_argument& error) {
        throw is_ours ? damage(error) : foreign(path_, error.what());
    }
}

std::optional<Event> Reader::next() {
    try {
        while (const std::optional<std::string_view> text = objects_.next()) {
            const Json json = parse(*text);
            const Field event(&json, "event");
            if (event["ph"].holds("M")) {
                event["name"].require(!event["name"].holds("yoke_trace"), "starts a second trace");
                has_end_ |= event["name"].holds("yoke_end");
                if (event["name"].holds("yoke_outline")) return outline_from(event["args"]);
            } else if (std::optional<Event> known = event_from(event, header_.members.size())) {
                return known;
            }
        }
    } catch (const std::invalid_argument& error) {
        throw damage(error);
    }
    return std::nullopt;
}

std::runtime_error Reader::damage(const std::exception& cause) const {
    return std::runtime_error(
        fmt::format("{} is damaged at line {}: {}", path_, objects_.line(), cause.what()));
}

}  // namespace yoke::trace

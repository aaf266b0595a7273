#include "runtime/support/policy_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include "runtime/support/text.hpp"
#include "scheduler/balance.hpp"

namespace yoke::runtime {
namespace {

namespace fs = std::filesystem;

struct NamedPolicy {
    std::string_view name;
    Policy policy;
    std::string_view keys;
};

constexpr NamedPolicy named_policies[] = {
    {"auto", Policy::automatic, "history=on or off"},
    {"static", Policy::by_weight, "none"},
    {"single", Policy::single, "none"},
    {"profile", Policy::profile, "file=FILE"},
    {"dynamic", Policy::dynamic, "chunks=COUNT"},
    {"guided", Policy::guided, "factor=NUMBER and min=SLABS"},
    {"adaptive", Policy::adaptive, "smoothing=FRACTION and record=FILE"},
};

template <class Number>
Number parse_number(std::string_view key, std::string_view text, Number least, Number most) {
    Number number{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc{} || end != text.end() || !(number >= least && number <= most)) {
        throw std::invalid_argument(
            fmt::format("'{}' will not do for {}; give {} from {} to {}", text, key,
                        std::is_integral_v<Number> ? "a whole number" : "a number", least, most));
    }
    return number;
}

fs::path file_named(std::string_view text, bool must_exist) {
    std::error_code error;
    fs::path path = fs::absolute(text, error).lexically_normal();
    if (must_exist && !fs::is_regular_file(path, error)) {
        throw std::invalid_argument(fmt::format("there is no file '{}'", text));
    }
    if (!must_exist &&
        (!fs::is_directory(path.parent_path(), error) || fs::is_directory(path, error))) {
        throw std::invalid_argument(fmt::format("no file can be written at '{}'", text));
    }
    return path;
}

void apply_key(const NamedPolicy& named, std::string_view option, PolicyParameters& parameters) {
    const std::size_t equals = std::min(option.find('='), option.size());
    const std::string key = lower_case(trimmed(option.substr(0, equals)));
    const std::string_view value = trimmed(option.substr(std::min(equals + 1, option.size())));
    const auto is = [&](Policy policy, std::string_view name) {
        return named.policy == policy && key == name;
    };
    if (is(Policy::automatic, "history")) {
        parameters.keeps_history = lower_case(value) == "on";
        if (!parameters.keeps_history && lower_case(value) != "off")
            throw std::invalid_argument(
                fmt::format("'{}' will not do for history; give on or off", value));
    } else if (is(Policy::dynamic, "chunks")) {
        parameters.chunks = parse_number<std::uint64_t>(key, value, 1, scheduler::max_chunks);
    } else if (is(Policy::guided, "factor")) {
        parameters.factor = parse_number(key, value, 1.0, 100.0);
    } else if (is(Policy::guided, "min")) {
        parameters.least_slabs = parse_number<std::uint64_t>(key, value, 1, 1'000'000'000);
    } else if (is(Policy::adaptive, "smoothing")) {
        parameters.smoothing = parse_number(key, value, 0.0, 0.99);
    } else if (is(Policy::adaptive, "record") || is(Policy::profile, "file")) {
        parameters.file = file_named(value, named.policy == Policy::profile);
    } else {
        throw std::invalid_argument(fmt::format("'{}' is not a parameter of {}, which has {}",
                                                option, named.name, named.keys));
    }
}

const NamedPolicy& policy_named(std::string_view name) {
    const auto* found = std::ranges::find(named_policies, lower_case(name), &NamedPolicy::name);
    if (found != std::end(named_policies)) return *found;
    std::vector<std::string_view> names;
    for (const NamedPolicy& named : named_policies) names.push_back(named.name);
    throw std::invalid_argument(
        fmt::format("'{}' is not one of: {}, or a plug-in's path such as ./mine.so", name,
                    fmt::join(names, ", ")));
}

}  // namespace

PolicyChoice parse_policy(std::string_view text) {
    const std::size_t colon = std::min(text.find(':'), text.size());
    const std::string_view name = trimmed(text.substr(0, colon));
    const std::string_view rest = text.substr(std::min(colon + 1, text.size()));
    if (name.find('/') != name.npos || name.ends_with(".so")) {
        const fs::path file = file_named(name, true);
        return {Policy::plugin,
                {.file = file, .plugin_text = std::string(rest)},
                file.string().append(text.substr(colon))};
    }

    const NamedPolicy& named = policy_named(name);
    PolicyChoice choice{named.policy, {}, std::string(named.name)};
    for (const std::string& option : split_text(rest, ':')) {
        if (option.empty()) continue;
        const fs::path before = choice.parameters.file;
        apply_key(named, option, choice.parameters);
        if (choice.parameters.file == before) choice.text += ':' + option;
    }
    if (named.policy == Policy::profile && choice.parameters.file.empty()) {
        choice.parameters.file = file_named(default_profile_file, true);
    }
    if (!choice.parameters.file.empty()) {
        choice.text += (named.policy == Policy::profile ? ":file=" : ":record=") +
                       choice.parameters.file.string();
    }
    return choice;
}

}  // namespace yoke::runtime

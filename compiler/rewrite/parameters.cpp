#include "compiler/rewrite/parameters.hpp"

#include <algorithm>

namespace yoke::compiler {
namespace {

/// The least CL_DEVICE_MAX_PARAMETER_SIZE that OpenCL allows.
constexpr std::uint64_t max_parameter_bytes = 1024;

std::uint64_t parameter_bytes(const KernelSignature& kernel) {
    std::uint64_t total = 0;
    for (const ArgumentInfo& argument : kernel.arguments) {
        total += std::max<std::uint64_t>(argument.size_bytes, sizeof(std::uint64_t));
    }
    return total;
}

std::string list_ending(bool has_others, const std::string& items) {
    return (has_others ? ", " : "") + items + ')';
}

}  // namespace

bool is_buffer(const ArgumentInfo& argument) {
    return argument.kind == ArgumentKind::global_pointer ||
           argument.kind == ArgumentKind::constant_pointer;
}

std::string parameter_obstacle(const Function& function, std::uint64_t added_bytes) {
    for (const Declaration& head : function.declarations) {
        if (!head.closing_parenthesis)
            return "'" + function.name + "' is declared through a typedef";
    }
    if (function.kernel && parameter_bytes(*function.kernel) + added_bytes > max_parameter_bytes) {
        return "the arguments of '" + function.name + "' leave no room for one more";
    }
    return {};
}

void append_parameters(const Function& function, const std::string& parameters,
                       SourceEdits& edits) {
    for (const Declaration& head : function.declarations) {
        if (head.void_parameter) edits.replace(*head.void_parameter, "");
        edits.replace(*head.closing_parenthesis, list_ending(function.has_parameters, parameters));
    }
}

void append_arguments(const Call& call, bool has_others, const std::string& arguments,
                      SourceEdits& edits) {
    edits.replace(call.closing_parenthesis, list_ending(has_others, arguments));
}

}  // namespace yoke::compiler

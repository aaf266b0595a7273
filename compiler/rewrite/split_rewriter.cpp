#include "compiler/rewrite/split_rewriter.hpp"

#include <algorithm>

#include "compiler/rewrite/parameters.hpp"

namespace yoke::compiler {
namespace {

constexpr std::string_view query_functions =
#include "share_queries.cl.inc"
    ;

/// The queries whose answers a share's moved global offset does not put right.
constexpr std::string_view share_queries[] = {
    "get_global_linear_id", "get_global_offset", "get_global_size",
    "get_group_id",         "get_num_groups",
};

bool is_share_query(const Call& call) {
    return !call.to && std::ranges::count(share_queries, call.name) > 0;
}

class SplitRewriter {
public:
    SplitRewriter(const Outline& outline, SourceEdits& edits) : outline_(outline), edits_(edits) {
        queries_.resize(outline.functions.size());
        for (const Call& call : outline.calls) {
            if (call.from && is_share_query(call)) queries_[*call.from] = call.name;
        }
        queries_ = spread_to_callers(outline, std::move(queries_));

        for (FunctionId id = 0; id < queries_.size(); ++id) {
            const Function& function = outline.functions[id];
            const bool check_parameters =
                function.hidden_behaviour.empty() && !queries_[id].empty();
            failures_.push_back(check_parameters
                                    ? parameter_obstacle(function, sizeof(ShareArgument))
                                    : function.hidden_behaviour);
        }
        failures_ = spread_to_callers(outline, std::move(failures_));
    }

    std::vector<KernelSignature> run() {
        edits_.add_prologue(edits_.with_fresh_names(query_functions));
        for (FunctionId id = 0; id < queries_.size(); ++id) {
            if (takes_share(id)) add_parameter(id);
        }
        for (const Call& call : outline_.calls) rewrite(call);

        std::vector<KernelSignature> kernels;
        for (const FunctionId id : outline_.kernels) {
            KernelSignature& kernel = kernels.emplace_back(*outline_.functions[id].kernel);
            kernel.needs_share_argument = takes_share(id);
            kernel.rewrite_failure = failures_[id];
        }
        return kernels;
    }

private:
    bool takes_share(std::optional<FunctionId> id) const {
        return id && !queries_[*id].empty() && failures_[*id].empty();
    }

    void add_parameter(FunctionId id) {
        const Function& function = outline_.functions[id];
        for (const Declaration& head : function.declarations) separate_overload(id, head.name);
        append_parameters(function, type_ + ' ' + share_, edits_);
    }

    void rewrite(const Call& call) {
        if (takes_share(call.to)) {
            separate_overload(*call.to, call.token);
            // A caller without a share is never run as one, or does not evaluate the call.
            append_arguments(call, outline_.functions[*call.to].has_parameters,
                             takes_share(call.from) ? share_ : "(" + type_ + ")(0)", edits_);
        } else if (is_share_query(call) && takes_share(call.from)) {
            edits_.replace(call.token, edits_.fresh_name(call.name));
            append_arguments(call, call.name != "get_global_linear_id", share_, edits_);
        }
    }

    /// With one more parameter, an overload could collide with another or capture its calls.
    void separate_overload(FunctionId id, const TokenSpan& name) {
        const Function& function = outline_.functions[id];
        if (function.kernel) return;
        edits_.replace(name, edits_.fresh_name(std::to_string(id) + '_' + function.name));
    }

    const Outline& outline_;
    SourceEdits& edits_;
    const std::string type_ = edits_.fresh_name("share_t");
    const std::string share_ = edits_.fresh_name("share");
    std::vector<std::string> queries_;   ///< For each function, a query that it reaches.
    std::vector<std::string> failures_;  ///< For each function, why it must stay as it is.
};

}  // namespace

std::vector<KernelSignature> rewrite_for_shares(const Outline& outline, SourceEdits& edits) {
    return SplitRewriter(outline, edits).run();
}

}  // namespace yoke::compiler

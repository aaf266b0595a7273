#pragma once

#include "scheduler/auto/auto_policy.hpp"

namespace yoke::scheduler {

/// The deciding of one launch.
class AutoPolicy::Decision {
public:
    Decision(AutoPolicy& policy, LaunchView& view);

    Choice make();

private:
    Choice make_unmeasured();
    bool is_as_before(const Option& option) const;

    void list_options();
    Option* option_at(Place place);
    Option& find_incumbent();
    bool weigh(Option& option);
    bool is_ready(const Option& option);
    void pause(Place place);

    double margin_of(const Option& option) const;
    double gain_of(const Option& option) const;
    double stake_of(const Option& option) const;
    double foresight_for(const Option& option) const;
    double advantage_before_stake(const Option& option) const;
    Option& best_option();
    Option* trial_option();

    void settle_venture(const Option& chosen);
    void update_credit(const Option& chosen);
    bool is_worth_a_trial(const Option& option, const Option& chosen) const;
    void update_hope(const Option& chosen);
    double hoped_run(const Option& option, const Option& chosen) const;
    std::optional<MemberId> better_home(const Option& chosen);
    void update_affinities(const Option& chosen, std::optional<MemberId> next_home);

    double cold_seconds(const Option& chosen);
    Choice choice_for(const Option& chosen);
    std::string_view whole_reason(const Option& chosen) const;

    AutoPolicy& policy_;
    const MachineCosts& machine_;
    KernelSpeeds& speeds_;
    LaunchView& view_;
    std::vector<Option>& options_;
    std::vector<double>& credit_;  ///< By place, of all the buffers.
    double launches_;              ///< That it stands for.
    HostTraffic traffic_;          ///< For each.
    Pricing pricing_;

    std::optional<Place> data_place_;
    std::optional<MemberId> invited_;  ///< The buffers' next home.
    /// The policy's own, which may change meanwhile, and the one that the data lies in.
    std::shared_ptr<const Partition> own_partition_;
    std::shared_ptr<const Partition> data_partition_;
    const Option* incumbent_ = nullptr;
    double incumbent_seconds_ = 0;  ///< Its steady cost, with the moves that recur.
    bool is_on_trial_ = false;
    bool awaits_member_ = false;  ///< A better option is being prepared.
    bool awaits_split_ = false;
};

}  // namespace yoke::scheduler

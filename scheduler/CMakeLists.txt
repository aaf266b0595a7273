yoke_library(yoke_scheduler
    SOURCES balance.cpp block.cpp classic_policies.cpp launch_shape.cpp region.cpp sharing.cpp
            split.cpp stream_plan.cpp tiling.cpp window.cpp
            auto/auto_policy.cpp auto/decision.cpp auto/kernel_speeds.cpp auto/machine_costs.cpp
            auto/options.cpp auto/piece_dealer.cpp auto/piece_plans.cpp auto/work_curve.cpp
            simulator/auto_replay.cpp simulator/devices.cpp simulator/launch_replay.cpp
            simulator/outline.cpp simulator/simulator.cpp simulator/transfer_replay.cpp)

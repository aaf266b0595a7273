# A tiny launch passes through some fifty small functions in twenty files.
option(YOKE_LTO "Optimise the runtime at link time, which takes a minute for each change" ON)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE ${YOKE_LTO})
add_compile_options(-fno-plt)

yoke_library(yoke_support
    SOURCES support/error.cpp support/host_copier.cpp support/host_memory.cpp support/log.cpp
            support/directive_file.cpp support/member_list.cpp support/process.cpp
            support/settings.cpp support/signal_handlers.cpp support/page_toucher.cpp
            support/emulation.cpp support/quantity.cpp support/trace_file.cpp
            support/policy_choice.cpp support/vendor_list.cpp support/worker_pool.cpp
    USES yoke_opencl_headers yoke_abseil_headers yoke_native yoke_scheduler fmt::fmt TBB::tbb
         Threads::Threads)
target_link_libraries(yoke_support PRIVATE spdlog::spdlog nlohmann_json::nlohmann_json)
target_compile_definitions(yoke_support PUBLIC YOKE_VERSION="${PROJECT_VERSION}")
set_source_files_properties(support/settings.cpp PROPERTIES
    COMPILE_DEFINITIONS YOKE_HAS_COMPILER=$<BOOL:${YOKE_LLVM}>)

# What yoke-probe shares with the runtime.
yoke_library(yoke_drivers
    SOURCES members/vendor_driver.cpp members/drivers/driver_program.cpp
            members/drivers/entry_points.cpp members/drivers/quirks.cpp
    USES yoke_support yoke_compiler_client ${CMAKE_DL_LIBS})

add_executable(yoke-probe members/drivers/probe_main.cpp members/drivers/self_test.cpp)
yoke_embed(yoke-probe members/drivers/self_test.cl)
target_link_libraries(yoke-probe PRIVATE yoke_drivers)
set_target_properties(yoke-probe PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/yoke")

yoke_library(yoke_members
    SOURCES members/execution.cpp members/health.cpp
            members/lane.cpp members/member_choice.cpp members/survey.cpp
            members/drivers/driver_builder.cpp members/drivers/driver_signatures.cpp
            members/drivers/library_identity.cpp members/drivers/probe.cpp
            members/drivers/remote.cpp members/drivers/server_guard.cpp
            members/drivers/server_relay.cpp members/drivers/verdicts.cpp
            members/vendor_lane.cpp members/vendor_member.cpp members/vendor_objects.cpp
            members/vendor_signal.cpp members/vendor_calls.cpp members/vendor_images.cpp
            members/device_language.cpp members/image_shape.cpp members/pixel_format.cpp
            members/engine/engine_lane.cpp members/engine/engine_member.cpp
            members/engine/engine_objects.cpp members/engine/engine_profile.cpp
            members/engine/engine_thread.cpp members/engine/group_runner.cpp
            members/emulator.cpp members/trace/event_writer.cpp members/trace/recorder.cpp
            members/trace/spans.cpp
    USES yoke_drivers yoke_host_functions)

yoke_library(yoke_memory
    SOURCES memory/coherence.cpp memory/ledger.cpp memory/link.cpp memory/residents.cpp
            memory/staging_ring.cpp memory/storage.cpp memory/storage_losses.cpp
            memory/transfers.cpp
            memory/device_merge.cpp memory/excerpt.cpp memory/merge_rules.cpp memory/merger.cpp
    USES yoke_members)
yoke_embed(yoke_memory memory/device_merge.cl)

yoke_library(yoke_core
    SOURCES core/buffer.cpp core/command_graph.cpp core/context.cpp core/event.cpp
            core/executable.cpp core/kernel.cpp core/kernel_code.cpp core/eligibility.cpp
            core/launch.cpp core/launch_form.cpp core/launch_plan.cpp core/machine.cpp
            core/mapping.cpp core/object.cpp
            core/pacer.cpp
            core/placement.cpp core/program.cpp core/program_binary.cpp core/queue.cpp
            core/share_submitter.cpp core/stats.cpp core/strided_region.cpp core/image.cpp
            core/windowed_code.cpp
            core/fitting.cpp core/overflow.cpp core/reservation.cpp core/stream_run.cpp
            core/windowed_call.cpp
            core/balancer.cpp core/chunk_queue.cpp core/dealing.cpp core/policy_plugin.cpp
            core/profile_file.cpp core/index_reader.cpp core/tracing.cpp
            core/concurrent_submitter.cpp core/footprint_finder.cpp core/auto/auto_placement.cpp core/auto/backlog.cpp
            core/auto/experience.cpp core/auto/kernel_history.cpp core/auto/lesson_format.cpp core/auto/link_trial.cpp
            core/auto/piece_run.cpp
            core/variants/declared_footprints.cpp core/variants/partitioner.cpp
            core/variants/tiled_operation.cpp core/variants/variant_program.cpp
            core/variants/variant_run.cpp core/variants/variant_set.cpp
            core/recovery.cpp
            core/reconciler.cpp core/result_comparison.cpp core/split_run.cpp core/verification.cpp
    USES yoke_memory yoke_compiler_client yoke_summary yoke_xxhash nlohmann_json::nlohmann_json)

add_library(yoke MODULE
    api/absent.cpp api/buffer.cpp api/context.cpp api/device.cpp api/dispatch.cpp api/event.cpp
    api/image.cpp api/image_transfer.cpp api/memory_object.cpp api/sampler.cpp
    api/kernel.cpp api/launch.cpp api/map.cpp api/platform.cpp api/program.cpp api/queue.cpp
    api/rectangle.cpp api/transfer.cpp
    api/build.cpp api/refusal.cpp api/operation_call.cpp api/variants.cpp)
target_link_libraries(yoke PRIVATE yoke_core)
# Our threads and exit handler outlive any dlclose.
target_link_options(yoke PRIVATE
    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,-z,nodelete,--no-undefined")
set_target_properties(yoke PROPERTIES LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
add_dependencies(yoke yoke-probe)
if(YOKE_LLVM)
    add_dependencies(yoke yoke-compile)
endif()

if(YOKE_SANITIZE STREQUAL "thread")
    # oneTBB's templates would be seen without the library that orders them. See hand_over.hpp.
    set_source_files_properties(support/host_copier.cpp members/engine/group_runner.cpp PROPERTIES
        COMPILE_OPTIONS "-fno-sanitize=thread;-O2" COMPILE_DEFINITIONS YOKE_THREAD_SANITIZER)
endif()

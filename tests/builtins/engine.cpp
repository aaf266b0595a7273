#include "tests/builtins/engine.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

#include "compiler/client/compiler_client.hpp"
#include "compiler/native/host_functions.hpp"

namespace yoke::compiler {
namespace {

constexpr unsigned group_size = 16;

struct alignas(128) ScratchLine {
    std::byte bytes[128];
};

std::string kernel_for(const ScalarType& type, unsigned lanes, std::span<const Case> cases) {
    std::string source = lanes == 1 ? "#define N(name) name\n"
                                      "#define LOAD(p) (p)[i]\n"
                                      "#define STORE(v, p) (p)[i] = v\n"
                                    : "#define N(name) name##" + std::to_string(lanes) +
                                          "\n#define LOAD(p) N(vload)(i, p)\n"
                                          "#define STORE(v, p) N(vstore)(v, i, p)\n";
    source += "#define to_int convert_int" + (lanes == 1 ? "" : std::to_string(lanes)) + "_sat\n";
    source += "typedef " + std::string(type.name) + " S; typedef N(" + type.name + ") T;\n" +
              "kernel void k(global S* in, global ulong* out) {\n"
              "size_t i = get_global_id(0), count = get_global_size(0) * " +
              std::to_string(lanes) +
              "; T x = LOAD(in), y = LOAD(in + count), z = LOAD(in + 2 * count), t; N(int) n;\n";
    for (const Case& each : cases) {
        source += "STORE((" + each.expression + "), (global " + each.result.name +
                  "*)out); out += count;\n";
    }
    return source + "}";
}

std::vector<std::uint64_t> packed(const ScalarType& type, const std::vector<Operands>& operands) {
    std::vector<std::uint64_t> words(3 * operands.size());
    auto* place = reinterpret_cast<char*>(words.data());
    for (const auto member : {&Operands::x, &Operands::y, &Operands::z}) {
        for (const Operands& each : operands) {
            const std::uint64_t word = type.encode(each.*member);
            std::memcpy(place, &word, type.bits / 8);
            place += type.bits / 8;
        }
    }
    return words;
}

bool is_close(const Case& each, Number actual, Number exact) {
    const ScalarType& type = each.result;
    if (!type.is_real()) return actual == exact;
    if (std::isnan(exact) || std::isnan(actual)) return std::isnan(exact) && std::isnan(actual);
    const Number nearest = type.rounded(exact, rintl);
    if (type.encode(actual) == type.encode(nearest)) return true;
    if (each.ulps == 0 || exact == 0 || std::isinf(exact)) return false;
    const Number limit = type.greatest() + type.spacing(type.greatest());
    const Number error = std::clamp(actual, -limit, limit) - std::clamp(exact, -limit, limit);
    return fabsl(error) <= each.ulps * type.spacing(exact);
}

void check_case(const Case& each, const std::vector<Operands>& operands, const void* results) {
    const int size = each.result.bits / 8;
    for (std::size_t row = 0; row < operands.size(); ++row) {
        const auto [x, y, z] = operands[row];
        if (each.is_defined && !each.is_defined(x, y, z)) continue;
        std::uint64_t word = 0;
        std::memcpy(&word, static_cast<const char*>(results) + row * size, size);
        const Number actual = each.result.decode(word), exact = each.expected(x, y, z);
        if (is_close(each, actual, exact)) continue;
        ADD_FAILURE() << std::setprecision(20) << each.expression << " is " << actual << ", not "
                      << exact << ", for x = " << x << ", y = " << y << ", z = " << z;
        return;
    }
}

}  // namespace

NativeBuild build_kernel(const std::string& source, const Launch& launch) {
    const CompilerClient client(
        YOKE_COMPILE, {},
        {{"cl_khr_fp16", "cl_khr_fp64", "cl_khr_int64_base_atomics",
          "cl_khr_int64_extended_atomics", "cl_khr_global_int32_base_atomics", "__opencl_c_images",
          "__opencl_c_read_write_images", "cl_khr_3d_image_writes"}});
    return client.build_native("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" + source,
                               launch.options, "k", launch.specialisation);
}

void run_kernel(const std::string& source, const std::vector<void*>& buffers,
                const Launch& launch) {
    const NativeBuild build = build_kernel(source, launch);
    if (!build.kernel) throw std::runtime_error(build.log);
    std::vector<ScratchLine> scratch(build.kernel->scratch_bytes() / sizeof(ScratchLine) + 1);
    NativeLaunch shape = launch.shape;
    shape.arguments = buffers.data();
    shape.scratch = scratch[0].bytes;
    const auto [columns, rows, layers] = shape.group_count;
    for (std::uint64_t row = 0; row < rows * layers; ++row) {
        build.kernel->run(shape, 0, columns, row % rows, row / rows);
    }
    flush_kernel_output();
}

std::vector<Operands> operands_of(const ScalarType& type, std::size_t sample_count) {
    std::vector<Operands> operands;
    const std::vector<Number> edges = type.edges(), samples = type.samples(3 * sample_count);
    for (const Number x : edges) {
        for (const Number y : edges) {
            operands.push_back({x, y, edges[operands.size() % (edges.size() + 1) % edges.size()]});
        }
    }
    for (std::size_t first = 0; first < samples.size(); first += 3) {
        operands.push_back({samples[first], samples[first + 1], samples[first + 2]});
    }
    return operands;
}

std::vector<std::uint64_t> check_cases(const ScalarType& type, unsigned lanes,
                                       std::span<const Case> cases, std::vector<Operands> operands,
                                       Launch launch) {
    SCOPED_TRACE(std::to_string(lanes) + " of " + type.name + " " +
                 launch.specialisation.instruction_set);
    // The same for every number of lanes, so that results line up.
    constexpr unsigned multiple = group_size * 48;
    operands.resize((operands.size() + multiple - 1) / multiple * multiple, operands.back());
    std::vector<std::uint64_t> input = packed(type, operands);
    std::vector<std::uint64_t> output(cases.size() * operands.size());
    launch.specialisation.local_size = {group_size, 1, 1};
    launch.specialisation.buffers_are_distinct = true;
    launch.specialisation.ids_are_small = true;
    launch.shape.group_count = {operands.size() / lanes / group_size, 1, 1};
    run_kernel(kernel_for(type, lanes, cases), {input.data(), output.data()}, launch);
    for (std::size_t index = 0; index < cases.size(); ++index) {
        check_case(cases[index], operands, &output[index * operands.size()]);
    }
    return output;
}

}  // namespace yoke::compiler

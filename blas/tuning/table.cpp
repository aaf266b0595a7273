#include "blas/tuning/table.hpp"

#include "blas/tuning/table_file.hpp"

namespace yoke::blas {
namespace {

constexpr std::pair<const char*, Index GemmShape::*> shape_fields[] = {
    {"rows", &GemmShape::rows},
    {"columns", &GemmShape::columns},
    {"depth", &GemmShape::depth},
    {"batch", &GemmShape::batch}};

constexpr std::pair<const char*, Index GemmParameters::*> parameter_fields[] = {
    {"rows", &GemmParameters::rows},
    {"columns", &GemmParameters::columns},
    {"depth", &GemmParameters::depth},
    {"item_rows", &GemmParameters::item_rows},
    {"item_columns", &GemmParameters::item_columns},
    {"stages", &GemmParameters::stages},
    {"registers", &GemmParameters::registers},
    {"slices", &GemmParameters::slices},
    {"panel_rows", &GemmParameters::panel_rows}};

void read_fields(const Json& object, auto& into, const auto& fields) {
    for (const auto& [key, field] : fields) {
        const Json& number = object.at(key);
        if (!number.is_number_unsigned() || number > Index{1} << 40)
            throw std::runtime_error(std::string(key) + " is not a whole number up to 2^40");
        into.*field = number.get<Index>();
    }
}

TuningTable::Entry entry_of(const Json& json) {
    TuningTable::Entry entry{json.at("member").get<std::string>(),
                             named<Precision>(json, "precision", precision_names)};
    read_fields(json.at("shape"), entry.shape, shape_fields);
    const Json& parameters = json.at("parameters");
    read_fields(parameters, entry.parameters, parameter_fields);
    entry.parameters.method =
        named<GemmParameters::Method>(parameters, "method", GemmParameters::method_names);
    entry.parameters.uses_tensor_cores = parameters.at("tensor_cores").get<bool>();
    return entry;
}

Json json_of(const TuningTable::Entry& entry) {
    Json json{{"member", entry.member},
              {"precision", precision_names[static_cast<std::size_t>(entry.precision)]}};
    for (const auto& [key, field] : shape_fields) json["shape"][key] = entry.shape.*field;
    Json& parameters = json["parameters"];
    for (const auto& [key, field] : parameter_fields) parameters[key] = entry.parameters.*field;
    parameters["method"] =
        GemmParameters::method_names[static_cast<std::size_t>(entry.parameters.method)];
    parameters["tensor_cores"] = entry.parameters.uses_tensor_cores;
    return json;
}

}  // namespace

TuningTable TuningTable::read(const std::filesystem::path& path) {
    TuningTable table;
    read_table_list(path, "gemm",
                    [&](const Json& entry) { table.entries_.push_back(entry_of(entry)); });
    return table;
}

void TuningTable::store(const std::filesystem::path& path, const Entry& entry) {
    store_in_table_list(path, "gemm", json_of(entry), {"member", "precision", "shape"});
}

const GemmParameters* TuningTable::find(const Member& member, Precision precision,
                                        const GemmShape& shape) const {
    const GemmParameters* nearest = nullptr;
    double least_factor = 1.5;
    for (const Entry& entry : entries_) {
        if (entry.precision != precision || entry.member != member.identity) continue;
        double factor = 1;
        for (const auto& [key, field] : shape_fields) {
            const auto [small, large] = std::minmax(entry.shape.*field, shape.*field);
            factor = std::max(factor, 1.0 * large / std::max<Index>(small, 1));
        }
        if (factor > least_factor || !entry.parameters.suits(member, precision)) continue;
        least_factor = factor;
        nearest = &entry.parameters;
    }
    return nearest;
}

}  // namespace yoke::blas

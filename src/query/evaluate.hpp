#pragma once

#include "query/search.hpp"

namespace w2v {

/// Does what `best_analogy_rows` does, on any device.
using AnswerAnalogies = std::function<std::vector<std::uint32_t>(const Analogies&)>;

/// `Model::evaluate`.
Evaluation evaluate(const Model& model, const std::filesystem::path& file,
                    const AnswerAnalogies& answer, std::size_t row_limit = Model::usual_row_limit,
                    std::span<const std::string> columns = {});

}  // namespace w2v

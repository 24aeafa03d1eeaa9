// Neighbours, scores and the machine, as text and as JSON.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/console.hpp"
#include "w2v/devices.hpp"
#include "w2v/model.hpp"
#include "w2v/next.hpp"

namespace w2v::cli {

/// A heading, then a line for each: its cosine and its word.
void print_neighbours(Console& console, std::string_view heading,
                      std::span<const Neighbour> neighbours);
Json neighbours_json(std::span<const Neighbour> neighbours);
/// The same, with a score in place of the cosine.
void print_neighbours(Console& console, std::string_view heading,
                      std::span<const Suggestion> suggestions);
Json neighbours_json(std::span<const Suggestion> suggestions);

/// Says which of the words of a query got their vectors from subwords.
void note_unseen(Console& console, const Model& model, std::span<const std::string> words);

/// "39.5%", or "n/a" for a share of nothing.
std::string percentage(std::size_t part, std::size_t whole);

/// One printable line: the file's name, its score, the coverage and the row limit.
std::string evaluation_summary(const Evaluation& evaluation);
Json evaluation_json(const Evaluation& evaluation);

/// "w2v 1.0.0, CUDA 12.9 for sm_50 sm_86, and PTX for later cards"
std::string describe_build();
Json machine_json(const Machine& machine);

}  // namespace w2v::cli

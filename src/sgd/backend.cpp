#include "sgd/backend.hpp"

namespace w2v {

std::vector<std::vector<Match>> nearest_on_host(MatrixView table,
                                                std::span<const std::uint32_t> rows, std::size_t k,
                                                unsigned threads) {
  std::vector<float> queries;
  for (const std::uint32_t r : rows) {
    queries.insert(queries.end(), table.row(r).begin(), table.row(r).end());
  }
  return nearest_rows(table, {queries.data(), rows.size(), table.dim, table.dim}, k, threads);
}

}  // namespace w2v

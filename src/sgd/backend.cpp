#include "sgd/backend.hpp"

namespace w2v {

std::vector<std::vector<Match>> nearest_on_host(MatrixView table,
                                                std::span<const std::uint32_t> rows, std::size_t k,
                                                unsigned threads) {
  const std::vector<float> queries = gather_rows(table, rows);
  return nearest_rows(table, {queries.data(), rows.size(), table.dim, table.dim}, k, threads);
}

}  // namespace w2v

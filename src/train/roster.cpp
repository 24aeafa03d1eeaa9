#include "train/roster.hpp"

#include <algorithm>

#include "corpus/corpus_data.hpp"

namespace w2v {
namespace {

bool is_forgotten(std::uint64_t idle, std::uint32_t forget_after) {
  return forget_after > 0 && idle >= forget_after;
}

}  // namespace

Roster::Roster(const Corpus& corpus, const Parent* parent, const Options& options) {
  const CorpusData& text = corpus.data();
  corpus_rows_.assign(text.words.size(), no_row);
  if (parent != nullptr) {
    for (std::size_t r = 0; r < text.words.size(); ++r) {
      corpus_rows_[r] = parent->row_of(text.words[r]).value_or(no_row);
    }
    const auto rows_now = keep_old_words(*parent, corpus_rows_, options.forget_after);
    for (std::uint32_t& row : corpus_rows_) row = row != no_row ? rows_now[row] : no_row;
  }

  const bool is_update = parent != nullptr && !parent->is_checkpoint();
  const bool carries = is_update && text.options.carry_counts;
  for (std::size_t r = 0; r < text.words.size(); ++r) {
    if (corpus_rows_[r] == no_row) {
      corpus_rows_[r] = words_.size();
      words_.emplace_back(text.words[r]);
      counts_.push_back(text.counts[r] + (carries ? parent->carried_count(text.words[r]) : 0));
    } else if (is_update) {
      counts_[corpus_rows_[r]] += text.counts[r];
    }
  }
  if (parent != nullptr && !is_update && parent->model().counts().empty()) counts_.clear();
  idle_.resize(std::ranges::count(idle_, 0U) == std::ssize(idle_) ? 0 : size());
  list_waiting(corpus, parent, options);
  for (const auto& pass : text.phrases) phrases_.emplace_back(pass.begin(), pass.end());
}

std::vector<std::uint32_t> Roster::keep_old_words(const Parent& parent,
                                                  std::span<const std::uint32_t> in_text,
                                                  std::uint32_t forget_after) {
  const ModelData& old = parent.model().data();
  std::vector<std::uint64_t> idle(old.ledger.idle.begin(), old.ledger.idle.end());
  idle.resize(old.words.size());
  if (!parent.is_checkpoint()) {
    for (std::uint64_t& updates : idle) ++updates;
    for (const std::uint32_t row : in_text) {
      if (row != no_row) idle[row] = 0;
    }
  }

  std::vector<std::uint32_t> rows_now(old.words.size(), no_row);
  for (std::uint32_t row = 0; row < old.words.size(); ++row) {
    if (!parent.is_checkpoint() && is_forgotten(idle[row], forget_after)) continue;
    rows_now[row] = words_.size();
    parent_rows_.push_back(row);
    words_.push_back(old.words[row]);
    counts_.push_back(old.counts.empty() ? 0 : old.counts[row]);
    idle_.push_back(idle[row]);
  }
  return rows_now;
}

void Roster::list_waiting(const Corpus& corpus, const Parent* parent, const Options& options) {
  const CorpusData& text = corpus.data();
  if (!text.options.carry_counts) return;
  const bool resumes = parent != nullptr && parent->is_checkpoint();
  std::vector<Waiting> all;
  if (!resumes) {
    for (const auto& [count, word] : text.waiting) all.push_back({word, count, 0});
  }
  if (parent != nullptr) {
    const Ledger& old = parent->model().data().ledger;
    std::vector<bool> is_seen(old.waiting.size());
    const auto see = [&](std::string_view word) {
      if (const auto place = parent->waiting_place(word)) is_seen[*place] = true;
    };
    for (const Waiting& entry : all) see(entry.word);
    for (const std::string& word : text.words) see(word);
    for (std::size_t i = 0; i < old.waiting.size(); ++i) {
      const std::uint64_t idle = old.waiting_idle[i] + (resumes ? 0 : 1);
      if (is_seen[i] || is_forgotten(idle, options.forget_after)) continue;
      all.push_back({old.waiting[i], old.waiting_counts[i], idle});
    }
  }

  std::sort(all.begin(), all.end(), [](const Waiting& a, const Waiting& b) {
    return std::tie(b.count, a.idle, a.word) < std::tie(a.count, b.idle, b.word);
  });
  all.resize(std::min(all.size(), most_waiting_words));
  for (const auto& [word, count, idle] : all) {
    waiting_.push_back(word);
    waiting_counts_.push_back(count);
    waiting_idle_.push_back(idle);
  }
}

ModelParts Roster::parts() const {
  return {.words = words_,
          .counts = counts_,
          .ledger = {idle_, waiting_, waiting_counts_, waiting_idle_},
          .phrases = phrases_};
}

}  // namespace w2v

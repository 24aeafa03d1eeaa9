// Passes the library's events to a Python object, and Python's exceptions back.
#pragma once

#include "bindings.hpp"
#include "w2v/error.hpp"
#include "w2v/train.hpp"

namespace w2v::python {

/// An exception from Python, such as that of Ctrl-C, is held back and becomes a request to stop, so
/// that the library saves a checkpoint before the caller sees it.
class Listener : public Observer {
 public:
  explicit Listener(nb::handle target) : target_(target) {}

  /// Calls `work`, with the GIL still held, and raises what was held back.
  template <class Work>
  auto run(const Work& work) {
    try {
      auto result = work();
      if (held_) std::rethrow_exception(held_);
      return result;
    } catch (const Stopped& stopped) {
      target_.attr("stopped")(to_parts(stopped.message()));
      std::rethrow_exception(held_);
    }
  }

  void notify(Level level, const Message& text) override {
    call([&] { target_.attr("message")(static_cast<int>(level), to_parts(text)); });
  }

  void progress(const Progress& progress) override {
    call([&] {
      target_.attr("progress")(progress.stage == Progress::Stage::training, progress.words,
                               progress.fraction);
    });
  }

  void corpus_ready(const Corpus& corpus) override {
    call([&] { target_.attr("corpus_ready")(corpus.tokens(), corpus.vocabulary_size()); });
  }

  void device_ready(std::string_view device, std::string_view description) override {
    call([&] { target_.attr("device_ready")(to_str(device), to_str(description)); });
  }

  void report(const Report& report) override {
    call([&] {
      const nb::dict nearest;
      for (const auto& watched : report.watched) {
        nearest[to_str(watched.word)] = to_list(watched.nearest);
      }
      nb::list scores;
      for (const Evaluation& score : report.scores) scores.append(to_dict(score));
      finishes_ = nb::cast<bool>(target_.attr("report")(
          report.epoch, report.words, report.seconds, report.loss, nearest, scores, report.model));
    });
  }

  bool finish_requested() override { return finishes_; }

  bool stop_requested() override {
    call([] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    });
    return held_ != nullptr;
  }

 private:
  template <class Call>
  void call(const Call& into_python) {
    if (held_) return;
    const nb::gil_scoped_acquire acquire;
    try {
      into_python();
    } catch (const nb::python_error&) {
      held_ = std::current_exception();
    }
  }

  nb::handle target_;
  std::exception_ptr held_;
  bool finishes_ = false;
};

/// Runs `work(listener)` without the GIL.
template <class Work>
auto listened(nb::handle target, const Work& work) {
  Listener listener(target);
  return listener.run([&] { return without_gil([&] { return work(listener); }); });
}

}  // namespace w2v::python

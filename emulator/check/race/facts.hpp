#pragma once

#include <cstdint>
#include <memory>

namespace lockstep::check {

/// A vector clock: a time for each of any number of keys, 0 for the rest. It is an immutable Patricia tree
/// (Okasaki and Gill, 1998), so a copy is free, and a join costs only as much as the two differ.
class Facts {
 public:
  Facts() = default;
  Facts(uint64_t key, uint64_t time);

  bool is_empty() const { return !root_; }
  uint64_t time_of(uint64_t key) const;

  /// Takes the later time for each key, and pays one from `budget` for each node that it visits. If that runs
  /// out, every key gets the latest time there is.
  void join(const Facts& other, int64_t& budget);

  struct Node;

 private:
  std::shared_ptr<const Node> root_;
};

}  // namespace lockstep::check

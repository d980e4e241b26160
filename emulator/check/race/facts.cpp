#include "emulator/check/race/facts.hpp"

#include <bit>
#include <functional>

namespace lockstep::check {

using Tree = std::shared_ptr<const Facts::Node>;

struct Facts::Node {
  uint64_t key;  ///< Of a leaf; otherwise the bits above `bit`, which all its keys share.
  uint64_t bit;  ///< The highest in which they differ; 0 in a leaf.
  uint64_t time = 0;
  Tree low, high;

  bool spans(uint64_t other) const { return (other & -bit << 1) == key; }
};

namespace {

/// Never destroyed, since kernels may still be running while the process exits.
const Tree& everything() {
  static const auto* const instance = new Tree(std::make_shared<const Facts::Node>());
  return *instance;
}

Tree branch(uint64_t key, uint64_t bit, Tree low, Tree high) {
  return std::make_shared<const Facts::Node>(
      Facts::Node{key & -bit << 1, bit, 0, std::move(low), std::move(high)});
}

Tree merge(const Tree& a, const Tree& b, int64_t& budget) {
  if (a == b || --budget < 0) return a;
  // Of two equal trees the same one is always kept, so that they come to be shared.
  if (a->bit < b->bit || (a->bit == b->bit && std::less()(b, a))) return merge(b, a, budget);
  if (a->bit == 0 && a->key == b->key) return a->time >= b->time ? a : b;
  if (a->bit == 0 || !a->spans(b->key)) {
    const uint64_t bit = std::bit_floor(a->key ^ b->key);
    return (a->key & bit) == 0 ? branch(a->key, bit, a, b) : branch(a->key, bit, b, a);
  }
  const bool is_level = a->bit == b->bit;
  const bool goes_high = (b->key & a->bit) != 0;
  Tree low = is_level ? merge(a->low, b->low, budget) : goes_high ? a->low : merge(a->low, b, budget);
  Tree high = is_level ? merge(a->high, b->high, budget) : goes_high ? merge(a->high, b, budget) : a->high;
  if (low == a->low && high == a->high) return a;
  if (low == b->low && high == b->high) return b;
  return branch(a->key, a->bit, std::move(low), std::move(high));
}

}  // namespace

Facts::Facts(uint64_t key, uint64_t time) : root_(std::make_shared<const Node>(Node{key, 0, time})) {}

uint64_t Facts::time_of(uint64_t key) const {
  if (!root_) return 0;
  if (root_ == everything()) return ~uint64_t{0};
  const Node* node = root_.get();
  while (node->bit != 0) node = ((key & node->bit) == 0 ? node->low : node->high).get();
  return node->key == key ? node->time : 0;
}

void Facts::join(const Facts& other, int64_t& budget) {
  if (!other.root_ || root_ == other.root_ || root_ == everything()) return;
  if (!root_ || other.root_ == everything()) {
    root_ = other.root_;
    return;
  }
  root_ = merge(root_, other.root_, budget);
  if (budget < 0) root_ = everything();
}

}  // namespace lockstep::check

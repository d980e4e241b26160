#include "isa/passes/order_blocks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <queue>
#include <span>

#include "isa/error.hpp"
#include "isa/passes/edit.hpp"

// A region is the whole function or one loop without its back edge. The strongly connected components of a
// region are the cycles of the loops directly inside it (Steensgaard's loop forest). Each of those loops is
// given one header and one latch, and becomes a region in turn. No step changes which of the original blocks
// dominate which.

namespace lockstep::isa {
namespace {

using RegionId = uint32_t;

struct Region {
  BlockId header = kNone;
  BlockId latch = kNone;  ///< kNone for the whole function.
  unsigned depth = 0;
  std::vector<BlockId> members;  ///< With those of the loops inside.
  /// Its own blocks and the headers of the loops directly inside, in their final order.
  std::vector<BlockId> items;

  // Known from when the cycle is found.
  std::vector<BlockId> entries;  ///< By position.
  uint32_t last = 0;             ///< The position at which its source text ends.
  Value selector = kNone;        ///< With several entries: a variable that says which to take.
};

class Orderer {
 public:
  Orderer(Function& function, const LoopExtents& extents)
      : function_(function), extents_(extents), nodes_(function.blocks.size()) {
    for (BlockId block = 0; block < nodes_.size(); ++block) nodes_[block].position = block;
  }

  void run() {
    const BlockId entry = make_entry();
    regions_.push_back({.header = entry});
    for (RegionId region = 0; region < regions_.size(); ++region) {
      find_loops(region);
      redirect_edges(region);
      sort_items(region);
    }
    Block& first = function_.blocks[entry];
    first.insert(first.begin(), selectors_.begin(), selectors_.end());
    reorder_blocks(function_, flatten());
  }

 private:
  struct Node {
    uint32_t position = 0;  ///< In the given order. A new block takes that of the block it serves.
    RegionId region = 0;    ///< The innermost found so far.
    // The rest is scratch space for the region in hand.
    RegionId visited_in = kNone;
    uint32_t number = 0;  ///< In the depth-first search; kNone once its component is complete.
    uint32_t low = 0;
    uint32_t component = kNone;
    uint32_t waiting = 0;  ///< Edges from items that are not yet placed.
    std::vector<BlockId> predecessors;
  };

  std::vector<BlockId>& targets(BlockId block) { return function_.terminator(block).blocks; }

  /// Whether an edge to `target` stays within the region's own graph, before or after its loops are found.
  bool is_inside(RegionId region, BlockId target) const {
    const RegionId owner = nodes_[target].region;
    return (owner == region || owner >= first_child_) && target != regions_[region].header;
  }

  Builder add_block(RegionId region, uint32_t position) {
    const BlockId block = function_.add_block();
    nodes_.push_back({.position = position, .region = region});
    regions_[region].members.push_back(block);
    return Builder(function_, block);
  }

  /// Block 0, or a new block before it if an edge leads there.
  BlockId make_entry() {
    const bool is_target = std::ranges::any_of(function_.blocks, [&](const Block& block) {
      return !block.empty() && std::ranges::count(function_[block.back()].blocks, 0U) != 0;
    });
    if (!is_target) return 0;
    const BlockId entry = function_.add_block();
    nodes_.emplace_back();
    std::erase_if(function_.blocks[0], [&](Value value) {
      if (function_[value].op != Op::Variable) return false;
      function_.blocks[entry].push_back(value);
      return true;
    });
    Builder(function_, entry).jump(0);
    return entry;
  }

  /// Tarjan's algorithm, with an explicit stack. The components come out with every edge leading backwards.
  std::vector<std::vector<BlockId>> find_components(RegionId region) {
    std::vector<std::vector<BlockId>> components;
    std::vector<BlockId> open;
    std::vector<std::pair<BlockId, size_t>> path;
    uint32_t count = 0;
    const auto enter = [&](BlockId block) {
      Node& node = nodes_[block];
      node.visited_in = region;
      node.number = node.low = count++;
      node.predecessors.clear();
      open.push_back(block);
      path.emplace_back(block, 0);
    };
    enter(regions_[region].header);
    while (!path.empty()) {
      const auto [block, edge] = path.back();
      Node& node = nodes_[block];
      if (edge < targets(block).size()) {
        const BlockId target = targets(block)[path.back().second++];
        if (!is_inside(region, target)) continue;
        if (nodes_[target].visited_in != region) enter(target);
        nodes_[target].predecessors.push_back(block);
        node.low = std::min(node.low, nodes_[target].number);
        continue;
      }
      path.pop_back();
      if (!path.empty()) nodes_[path.back().first].low = std::min(nodes_[path.back().first].low, node.low);
      if (node.low != node.number) continue;
      std::vector<BlockId>& component = components.emplace_back();
      while (component.empty() || component.back() != block) {
        component.push_back(open.back());
        nodes_[open.back()].number = kNone;
        nodes_[open.back()].component = components.size() - 1;
        open.pop_back();
      }
    }
    return components;
  }

  void find_loops(RegionId region) {
    first_child_ = regions_.size();
    std::vector<std::vector<BlockId>> components = find_components(region);
    regions_[region].members.clear();
    for (; !components.empty(); components.pop_back()) {
      const std::vector<BlockId>& component = components.back();
      const RegionId owner = choose_owner(region, component);
      for (const BlockId block : component) {
        nodes_[block].region = owner;
        regions_[owner].members.push_back(block);
      }
    }
    for (RegionId loop = first_child_; loop < regions_.size(); ++loop) add_header_and_latch(loop);
  }

  /// The loop whose source text holds the component, else a new loop if it is a cycle, else the region.
  RegionId choose_owner(RegionId region, std::span<const BlockId> component) {
    std::vector<BlockId> entries;
    RegionId source = kNone;  // The one loop that all edges to the component come from, or the region.
    bool is_cycle = false;
    for (const BlockId block : component) {
      for (const BlockId predecessor : nodes_[block].predecessors) {
        if (nodes_[predecessor].component == nodes_[block].component) {
          is_cycle = true;
          continue;
        }
        if (entries.empty() || entries.back() != block) entries.push_back(block);
        source =
            source == kNone || source == nodes_[predecessor].region ? nodes_[predecessor].region : region;
      }
    }
    if (entries.empty()) return region;
    std::ranges::sort(entries, {}, [&](BlockId block) { return std::pair(nodes_[block].position, block); });
    const uint32_t start = nodes_[entries[0]].position;
    if (source != region && nodes_[regions_[source].entries[0]].position <= start &&
        start <= regions_[source].last) {
      return source;
    }
    if (!is_cycle) return region;

    const unsigned depth = regions_[region].depth + 1;
    if (depth > kMaxLoopDepth) {
      throw InputError(fmt::format("loops in '{}' nest more than {} deep", function_.name, kMaxLoopDepth));
    }
    uint32_t last = 0;
    for (const BlockId block : component) last = std::max(last, nodes_[block].position);
    if (const auto extent = extents_.find(entries[0]); extent != extents_.end()) last = extent->second;
    regions_.push_back({.depth = depth, .entries = std::move(entries), .last = last});
    return regions_.size() - 1;
  }

  void add_header_and_latch(RegionId id) {
    Region& loop = regions_[id];
    loop.header = loop.entries.back();
    if (loop.entries.size() > 1) {
      loop.selector =
          function_.add({.op = Op::Variable, .type = Type::Ptr, .immediate = encode(Extent{4, 4})});
      selectors_.push_back(loop.selector);
      for (size_t index = loop.entries.size() - 1; index-- > 0;) {
        const BlockId entry = loop.entries[index];
        Builder test = add_block(id, nodes_[loop.entries[0]].position);
        const Value wanted = test.load(Type::I32, loop.selector, {.space = Space::Private});
        test.branch(test.with_constant(Op::Eq, wanted, entry), entry, loop.header);
        loop.header = test.block;
      }
    }
    Builder latch = add_block(id, kNone);
    latch.jump(loop.header);
    loop.latch = latch.block;
  }

  /// Sends each edge that enters one of the region's loops to its header, and each back edge to its latch.
  void redirect_edges(RegionId region) {
    for (RegionId id = first_child_; id < regions_.size(); ++id) {
      for (const BlockId entry : std::vector(regions_[id].entries)) {
        for (const BlockId source : std::vector(nodes_[entry].predecessors)) {
          const Region& loop = regions_[id];
          const bool is_internal = nodes_[source].region == id;
          if (is_internal && entry != loop.entries[0] && nodes_[source].position < nodes_[entry].position) {
            continue;
          }
          if (is_internal) function_.terminator(loop.latch).location = function_.terminator(source).location;
          BlockId target = is_internal ? loop.latch : loop.header;
          if (loop.selector != kNone) {
            Builder select = add_block(is_internal ? id : region, nodes_[source].position);
            select.store(loop.selector, select.i32(entry), {.space = Space::Private});
            select.jump(target);
            target = select.block;
          }
          std::ranges::replace(targets(source), entry, target);
        }
      }
    }
  }

  /// Sorts the region's blocks and loops topologically, taking the earliest whenever there is a choice.
  void sort_items(RegionId region) {
    const auto for_each_exit = [&](BlockId item, const auto& visit) {
      const RegionId owner = nodes_[item].region;
      for (const BlockId block : owner == region ? std::span(&item, 1) : std::span(regions_[owner].members)) {
        for (const BlockId target : targets(block)) {
          if (is_inside(region, target) && (owner == region || nodes_[target].region != owner)) visit(target);
        }
      }
    };
    const auto count = [&](BlockId target) { ++nodes_[target].waiting; };
    for (const BlockId block : regions_[region].members) for_each_exit(block, count);
    for (RegionId id = first_child_; id < regions_.size(); ++id) for_each_exit(regions_[id].header, count);

    using Ready = std::pair<uint32_t, BlockId>;
    std::priority_queue<Ready, std::vector<Ready>, std::greater<>> ready;
    for (ready.emplace(0, regions_[region].header); !ready.empty();) {
      const BlockId item = ready.top().second;
      ready.pop();
      regions_[region].items.push_back(item);
      for_each_exit(item, [&](BlockId target) {
        if (--nodes_[target].waiting == 0) ready.emplace(nodes_[target].position, target);
      });
    }
    regions_[region].members = {};
  }

  std::vector<BlockId> flatten() const {
    std::vector<BlockId> order;
    std::vector<std::pair<RegionId, size_t>> path = {{0, 0}};
    while (!path.empty()) {
      const auto [region, next] = path.back();
      if (next == regions_[region].items.size()) {
        path.pop_back();
        continue;
      }
      const BlockId item = regions_[region].items[path.back().second++];
      if (nodes_[item].region == region) {
        order.push_back(item);
      } else {
        path.emplace_back(nodes_[item].region, 0);
      }
    }
    return order;
  }

  Function& function_;
  const LoopExtents& extents_;
  std::vector<Node> nodes_;
  std::vector<Region> regions_;
  RegionId first_child_ = 0;  ///< The loops directly inside the region in hand are this one and those after.
  std::vector<Value> selectors_;
};

}  // namespace

void order_blocks(Function& function, const LoopExtents& extents) {
  if (!function.blocks.empty()) Orderer(function, extents).run();
}

}  // namespace lockstep::isa

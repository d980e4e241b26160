#include <algorithm>
#include <map>
#include <set>

#include "isa/analysis/control_flow.hpp"
#include "isa/passes/edit.hpp"
#include "isa/passes/passes.hpp"

// A variable is cut wherever an access to it starts or ends, and each piece becomes an SSA value with phis on
// its iterated dominance frontier (Cytron et al., 1991).

namespace lockstep::isa {
namespace {

struct Piece {
  uint32_t offset;
  uint32_t size;
  Type type = Type::Void;
  std::vector<BlockId> stored_in;
  bool crosses_blocks = false;  ///< Some block loads it before storing it, so it may need phis.
};

struct Place {
  Value variable = kNone;
  uint64_t offset = 0;
};

class Promoter {
 public:
  explicit Promoter(Function& function) : function_(function), list_of_(function.values.size(), kNone) {}

  bool promote() {
    if (!cut_into_pieces()) return false;
    const ControlFlow flow(function_);
    describe_pieces();
    place_phis(flow);
    rename(flow);
    return true;
  }

 private:
  Place place_of(Value pointer) const {
    const Instruction& instruction = function_[pointer];
    if (instruction.op == Op::Variable) return {pointer, 0};
    if (instruction.op != Op::Offset || function_[instruction.operands[0]].op != Op::Variable) return {};
    const auto offset = function_.constant_bits(instruction.operands[1]);
    return offset ? Place{instruction.operands[0], *offset} : Place{};
  }

  static bool is_plain_access(const Instruction& instruction) {
    return instruction.op == Op::Load || instruction.op == Op::Store;
  }

  bool cut_into_pieces() {
    std::map<Value, std::set<std::pair<uint32_t, uint32_t>>> spans;
    std::set<Value> stays;
    for_each_instruction(function_, [&](Value value, const Instruction& instruction) {
      if (instruction.op == Op::Note) return;
      for (size_t index = 0; index < instruction.operands.size(); ++index) {
        const Place place = place_of(instruction.operands[index]);
        if (place.variable == kNone || place_of(value).variable != kNone) continue;
        const bool is_address = index == 0 && is_plain_access(instruction);
        const uint32_t size = is_address ? byte_size(accessed_type(function_, instruction)) : 0;
        const uint32_t limit = function_[place.variable].as<Extent>().size;
        if (is_address && place.offset < limit && place.offset + size <= limit) {
          spans[place.variable].emplace(place.offset, place.offset + size);
        } else {
          stays.insert(place.variable);
        }
      }
    });
    for (const auto& [variable, accesses] : spans) {
      if (!stays.contains(variable)) cut(variable, accesses);
    }
    return !pieces_.empty();
  }

  void cut(Value variable, const std::set<std::pair<uint32_t, uint32_t>>& accesses) {
    std::map<uint32_t, int> opened;
    for (const auto& [begin, end] : accesses) {
      ++opened[begin];
      --opened[end];
    }
    list_of_[variable] = piece_lists_.size();
    std::map<uint32_t, uint32_t>& list = piece_lists_.emplace_back();
    int depth = 0;
    uint32_t offset = 0;
    for (const auto& [end, change] : opened) {
      while (depth > 0 && offset < end) {
        list[offset] = pieces_.size();
        pieces_.push_back({offset, std::bit_floor(end - offset)});
        offset += pieces_.back().size;
      }
      offset = end;
      depth += change;
    }
  }

  /// The pieces that an instruction loads or stores, if any.
  std::span<Piece> pieces_of(const Instruction& access) {
    if (!is_plain_access(access)) return {};
    const Place place = place_of(access.operands[0]);
    if (place.variable == kNone || list_of_[place.variable] == kNone) return {};
    const uint32_t first = piece_lists_[list_of_[place.variable]].at(place.offset);
    size_t count = 0;
    for (unsigned left = byte_size(accessed_type(function_, access)); left > 0;)
      left -= pieces_[first + count++].size;
    return std::span(pieces_).subspan(first, count);
  }

  void describe_pieces() {
    for (BlockId block = 0; block < function_.blocks.size(); ++block) {
      for (const Value value : function_.blocks[block]) {
        const Instruction& access = function_[value];
        const std::span<Piece> pieces = pieces_of(access);
        for (Piece& piece : pieces) {
          // A piece that ever holds a pointer is one, so that the pointer keeps its bounds.
          const Type type = pieces.size() == 1 ? accessed_type(function_, access) : integer_type(piece.size);
          if (piece.type == Type::Void || type == Type::Ptr || (is_float(type) && piece.type != Type::Ptr)) {
            piece.type = type;
          }
          if (!piece.stored_in.empty() && piece.stored_in.back() == block) continue;
          if (access.op == Op::Store) {
            piece.stored_in.push_back(block);
          } else {
            piece.crosses_blocks = true;
          }
        }
      }
    }
  }

  void place_phis(const ControlFlow& flow) {
    const size_t count = function_.blocks.size();
    std::vector<std::vector<BlockId>> frontier(count);
    for (BlockId join = 0; join < count; ++join) {
      for (BlockId block : flow.predecessors[join]) {
        for (; block != flow.dominator[join]; block = flow.dominator[block]) {
          if (!frontier[block].empty() && frontier[block].back() == join) break;
          frontier[block].push_back(join);
        }
      }
    }
    phis_.resize(count);
    for (uint32_t index = 0; index < pieces_.size(); ++index) {
      if (!pieces_[index].crosses_blocks) continue;
      std::vector<BlockId>& pending = pieces_[index].stored_in;
      while (!pending.empty()) {
        const BlockId block = pending.back();
        pending.pop_back();
        for (const BlockId join : frontier[block]) {
          if (!phis_[join].empty() && phis_[join].back().first == index) continue;
          phis_[join].emplace_back(index, function_.add({Op::Phi, pieces_[index].type}));
          pending.push_back(join);
        }
      }
    }
  }

  void rename(const ControlFlow& flow) {
    std::vector<std::vector<BlockId>> children(function_.blocks.size());
    for (BlockId block = function_.blocks.size(); block-- > 1;)
      children[flow.dominator[block]].push_back(block);
    for (const Piece& piece : pieces_) current_.push_back(function_.constant(piece.type, 0));

    // Each entry is a block, and how much of the history was in force in its dominator.
    std::vector<std::pair<BlockId, size_t>> pending = {{0, 0}};
    while (!pending.empty()) {
      const auto [block, inherited] = pending.back();
      pending.pop_back();
      for (; history_.size() > inherited; history_.pop_back())
        current_[history_.back().first] = history_.back().second;
      rename_in(block);
      for (const BlockId child : children[block]) pending.emplace_back(child, history_.size());
    }
    replacements_.apply(function_);
  }

  void assign(uint32_t piece, Value value) {
    history_.emplace_back(piece, std::exchange(current_[piece], value));
  }

  void rename_in(BlockId block) {
    Builder b(function_, block);
    const Block code = std::exchange(function_.blocks[block], {});
    for (const auto& [piece, phi] : phis_[block]) {
      function_.blocks[block].push_back(phi);
      assign(piece, phi);
    }
    for (const Value value : code) {
      const Instruction& access = function_[value];
      const std::span<Piece> pieces = pieces_of(access);
      b.location = access.location;
      if (pieces.empty()) {
        function_.blocks[block].push_back(value);
      } else if (access.op == Op::Load) {
        replacements_.set(value, assemble(b, pieces, access.type));
      } else {
        distribute(b, pieces, replacements_(access.operands[1]));
      }
    }
    for (const BlockId target : function_.terminator(block).blocks) {
      for (const auto& [piece, phi] : phis_[target]) {
        function_[phi].operands.push_back(current_[piece]);
        function_[phi].blocks.push_back(block);
      }
    }
  }

  Value assemble(Builder& b, std::span<Piece> pieces, Type type) {
    const auto value_of = [&](const Piece& piece) { return current_[&piece - pieces_.data()]; };
    if (pieces.size() == 1) return b.reinterpret(value_of(pieces[0]), type);
    const Type whole = integer_type(byte_size(type));
    Value bits = b.constant(whole, 0);
    for (const Piece& piece : pieces) {
      const Value part = b.resize(b.reinterpret(value_of(piece), integer_type(piece.size)), whole);
      bits = b.binary(Op::Or, bits, b.with_constant(Op::Shl, part, 8 * (piece.offset - pieces[0].offset)));
    }
    return b.reinterpret(bits, type);
  }

  void distribute(Builder& b, std::span<Piece> pieces, Value value) {
    for (const Piece& piece : pieces) {
      Value part = value;
      if (pieces.size() > 1) {
        const Value bits = b.reinterpret(value, integer_type(byte_size(b.type_of(value))));
        part = b.resize(b.with_constant(Op::LShr, bits, 8 * (piece.offset - pieces[0].offset)),
                        integer_type(piece.size));
      }
      assign(&piece - pieces_.data(), b.reinterpret(part, piece.type));
    }
  }

  Function& function_;
  std::vector<Piece> pieces_;
  std::vector<uint32_t> list_of_;                              // By variable: an index into piece_lists_.
  std::vector<std::map<uint32_t, uint32_t>> piece_lists_;      // From offset to piece.
  std::vector<std::vector<std::pair<uint32_t, Value>>> phis_;  // By block: each piece and its phi.
  std::vector<Value> current_;                                 // By piece.
  std::vector<std::pair<uint32_t, Value>> history_;            // Each piece assigned, and what it held.
  Replacements replacements_;
};

}  // namespace

bool promote_variables(Function& function) { return Promoter(function).promote(); }

}  // namespace lockstep::isa

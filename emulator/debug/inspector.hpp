#pragma once

#include "emulator/debug/stops/stop.hpp"

namespace lockstep::debug {

/// Answers the requests that look at a stopped kernel. Each throws an InputError if it cannot.
class Inspector {
 public:
  /// Where a selection leads, if that has yet to start.
  struct Destination {
    SubgroupId subgroup;
    unsigned lane;
  };

  Inspector(Dispatch& dispatch, Cursor& focus, Conveniences& conveniences)
      : dispatch_(dispatch), symbols_(dispatch.symbols), focus_(focus), conveniences_(conveniences) {}

  Focus focus() const;
  std::optional<Destination> select(const Select& request);

  Evaluate::Reply answer(const Evaluate& request);
  EvaluateLanes::Reply answer(const EvaluateLanes& request);
  DescribeType::Reply answer(const DescribeType& request);
  ListVariables::Reply answer(const ListVariables& request) const;
  ListFrames::Reply answer(const ListFrames& request) const;
  ListLanes::Reply answer(const ListLanes& request) const;
  ListGroups::Reply answer(const ListGroups& request) const;

 private:
  Ids shown(const Size3& id) const { return {id.begin(), id.begin() + dispatch_.plan.dimensions}; }
  LaneStatus status(const Subgroup& subgroup, unsigned lane) const;
  Frame frame(const SourcePosition* position) const;
  Destination locate(const Select& request) const;

  Dispatch& dispatch_;
  const Symbols& symbols_;
  Cursor& focus_;
  Conveniences& conveniences_;
};

}  // namespace lockstep::debug

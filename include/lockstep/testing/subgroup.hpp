#pragma once

#include <any>
#include <bitset>
#include <concepts>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "lockstep/device.hpp"
#include "lockstep/launch.hpp"
#include "lockstep/testing/lanes.hpp"

namespace lockstep::testing {

/// Bit n stands for lane n.
using LaneMask = std::bitset<128>;

/// About half of the lanes, the same on every host.
LOCKSTEP_API LaneMask random_mask(uint64_t seed);

/// A subgroup to run snippets of OpenCL C or GLSL on. Each setter returns a changed copy.
class LOCKSTEP_API Subgroup {
 public:
  /// The other settings come from the LOCKSTEP_* variables. Throws an Error that names the valid sizes if the
  /// profile, or the plain device, lacks this one.
  explicit Subgroup(unsigned size, const std::string& profile = {});

  /// Of a full subgroup.
  unsigned size() const { return device_.subgroup_size(); }
  const std::string& profile() const { return device_.config().profile; }
  /// For whole kernels.
  Device device() const;

  [[nodiscard]] Subgroup engine(Engine chosen) const;
  /// Makes the snippets and the preamble GLSL, with the subgroup and arithmetic-type extensions enabled.
  [[nodiscard]] Subgroup glsl() const;
  /// Looks for these faults, which reports() and reports_nothing() can then be asked about.
  [[nodiscard]] Subgroup check(Check kinds = Check::All) const;
  /// Shuffles the order of work-groups and subgroups.
  [[nodiscard]] Subgroup seed(uint64_t number) const;
  /// Fewer than size() make a partial subgroup. More make a work-group of several, numbered through.
  [[nodiscard]] Subgroup lanes(unsigned count) const;
  /// Lets several subgroups run side by side in one vector, as they may outside the kit.
  [[nodiscard]] Subgroup packed() const;

  /// Only these lanes enter the snippet. The others wait behind a branch.
  [[nodiscard]] Subgroup active(const LaneMask& mask) const;
  [[nodiscard]] Subgroup active(std::function<bool(unsigned lane)> is_active) const;

  /// Gives the snippet a variable with each lane's own value, in the type of the values.
  [[nodiscard]] Subgroup input(const std::string& name, PerLane values) const;
  /// Gives it a pointer to global memory.
  template <class T, size_t N>
    requires detail::LaneValue<std::remove_const_t<T>>
  [[nodiscard]] Subgroup memory(const std::string& name, const array_view<T, N>& view) const {
    return with_memory(
        {name,
         {detail::to_argument(view).kind, detail::kTypeOf<std::remove_const_t<T>>, view.data(), view.size()},
         view});
  }
  /// Gives it a pointer to local memory.
  template <detail::LaneValue T>
  [[nodiscard]] Subgroup memory(const std::string& name, const local_array<T>& block) const {
    return with_memory({name, detail::to_argument(block), {}});
  }

  /// Adds source in front of the snippet: the functions under test, or an #include of them.
  [[nodiscard]] Subgroup preamble(const std::string& source) const;
  /// Adds build options, such as -I and -D.
  [[nodiscard]] Subgroup options(const std::string& text) const;

  /// Runs an expression, or the body of a function that returns T. It also sees `uint lane`.
  /// Throws a BuildError if it does not compile; a fault is among the result's diagnostics.
  template <detail::LaneValue T>
  Lanes<T> run(const std::string& snippet) const {
    return std::move(run_each<T>({snippet}).front());
  }

  /// Runs several, in order, for the price of one compilation. They share their diagnostics.
  template <detail::LaneValue T>
  std::vector<Lanes<T>> run_each(const std::vector<std::string>& snippets) const {
    static_assert(!std::is_same_v<T, bool>, "a kernel cannot hand a bool to the host: return an int");
    std::vector<Lanes<T>> all;
    for (detail::LaneResults& results : launch(detail::kTypeOf<T>, snippets))
      all.emplace_back(std::move(results));
    return all;
  }

  /// "size 16", or "mali at size 16".
  std::string name() const;

 private:
  struct Memory {
    std::string name;
    detail::Argument argument;
    std::any owner;
  };

  Subgroup with_memory(Memory memory) const;
  unsigned lane_count() const { return lanes_.value_or(size()); }
  detail::Setup make_setup() const;
  std::vector<detail::LaneResults> launch(const detail::Type& type,
                                          const std::vector<std::string>& snippets) const;

  Subgroup configured(const std::function<void(Config&)>& change) const;

  Device device_;
  bool is_packed_ = false;
  bool is_glsl_ = false;
  std::optional<unsigned> lanes_;
  std::function<bool(unsigned)> is_active_;
  std::vector<std::pair<std::string, PerLane>> inputs_;
  std::vector<Memory> memories_;
  std::string preamble_;
  std::string options_;
};

LOCKSTEP_API std::ostream& operator<<(std::ostream& stream, const Subgroup& subgroup);

/// One for each size that the profile has, or that the plain device has: 1, 2, 4 and so on to 128.
LOCKSTEP_API std::vector<Subgroup> subgroups_of(const std::string& profile = {});
/// The same for each of several profiles, built in or TOML files.
LOCKSTEP_API std::vector<Subgroup> subgroups_of_profiles(const std::vector<std::string>& profiles);
LOCKSTEP_API std::vector<std::string> built_in_profiles();

namespace detail {

/// One of the size in LOCKSTEP_TEST_SIZE if that is set, and otherwise subgroups_of().
LOCKSTEP_API std::vector<Subgroup> subgroups_of_this_test();

}  // namespace detail

}  // namespace lockstep::testing

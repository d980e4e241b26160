#include "emulator/cli/manual/completion.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emulator/cli/error.hpp"
#include "emulator/cli/text.hpp"
#include "emulator/device/profiles.hpp"

namespace lockstep::cli {
namespace {

struct Candidate {
  std::string word;
  std::string help;
};

struct Offer {
  std::string from_shell = "nothing";
  std::vector<Candidate> candidates;
};

Offer offer_program(size_t first_word) { return {fmt::format("program {}", first_word)}; }

Offer offer_options(std::span<const OptionSyntax> options) {
  Offer offer;
  for (const OptionSyntax& option : options) offer.candidates.push_back({option.names.back(), option.help});
  return offer;
}

std::vector<std::string> known_values(const OptionSyntax& option) {
  const std::string& name = option.names.back();
  std::vector<std::string> values;
  if (name == "--subgroup-size" || name == "--sizes") {
    const device::Description plain_device;
    for (const unsigned size : plain_device.subgroup_sizes) values.push_back(std::to_string(size));
  } else if (name == "--profile" || name == "--profiles") {
    for (const std::string_view profile : device::built_in_profiles()) values.emplace_back(profile);
  }
  // In --help, capitals stand for a value and anything else is one.
  for (const std::string_view choice : split(option.value, "|")) {
    if (!choice.empty() && std::ranges::none_of(choice, [](char c) { return c >= 'A' && c <= 'Z'; }))
      values.emplace_back(choice);
  }
  return values;
}

Offer offer_values(const OptionSyntax& option, const std::string& prefix) {
  Offer offer;
  // A kernel's argument may be a NumPy file.
  if (option.value.ends_with("FILE") || option.value.ends_with("VALUE")) offer.from_shell = "files";
  if (option.value == "FOLDER") offer.from_shell = "folders";
  for (const std::string& value : known_values(option)) offer.candidates.push_back({prefix + value});
  return offer;
}

/// The first of the words is the command's name.
Offer offer_within(const CommandSyntax& command, std::span<const std::string> words) {
  std::vector<OptionSyntax> options = command.options;
  options.insert(options.end(), command.settings.begin(), command.settings.end());
  const auto find_option = [&](const std::string& name) {
    return std::ranges::find_if(
        options, [&](const OptionSyntax& option) { return std::ranges::count(option.names, name) != 0; });
  };
  // With no file to mistake it for, the program needs no -- before it.
  const bool takes_only_program = command.takes_program && command.file_help.empty();

  const size_t last = words.size() - 1;
  for (size_t index = 1; index < last; ++index) {
    const std::string& word = words[index];
    if (command.takes_program && word == "--") return offer_program(index + 1);
    if (takes_only_program && !word.starts_with('-')) return offer_program(index);
    const auto option = find_option(word);
    if (option != options.end() && option->needs_value && ++index == last) return offer_values(*option, "");
  }

  const std::string& typed = words.back();
  if (const size_t equals = typed.find('='); typed.starts_with("--") && equals != std::string::npos) {
    const auto option = find_option(typed.substr(0, equals));
    return option == options.end() ? Offer() : offer_values(*option, typed.substr(0, equals + 1));
  }
  if (typed.starts_with('-')) return offer_options(options);
  if (takes_only_program) return offer_program(last);
  return command.file_help.empty() ? offer_options(options) : Offer{"files"};
}

Offer offer_for(const CommandSyntax& tool, std::span<const std::string> words) {
  if (words.size() > 1) {
    const auto command = std::ranges::find(tool.commands, words.front(), &CommandSyntax::name);
    return command == tool.commands.end() ? Offer() : offer_within(*command, words);
  }
  if (words.front().starts_with('-')) return offer_options(tool.options);
  Offer offer;
  for (const CommandSyntax& command : tool.commands) offer.candidates.push_back({command.name, command.help});
  return offer;
}

}  // namespace

void print_completions(const CommandSyntax& tool, std::span<const std::string> words) {
  if (words.empty()) reject("complete takes -- and the words that have been typed");
  const Offer offer = offer_for(tool, words);
  fmt::print("{}\n", offer.from_shell);
  for (const Candidate& candidate : offer.candidates) {
    if (candidate.word.starts_with(words.back()))
      fmt::print("{}{}{}\n", candidate.word, candidate.help.empty() ? "" : "\t", candidate.help);
  }
}

}  // namespace lockstep::cli

#include <cstdio>
#include <map>

#include "tests/hosts/host.hpp"

namespace lockstep::hosts {
namespace {

struct Entry {
  std::function<void(int)> body;
  int count;
};

std::map<std::string, Entry>& cases() {
  static std::map<std::string, Entry> all;
  return all;
}

}  // namespace

Case::Case(const char* name, std::function<void(int)> body, int count) {
  cases().emplace(name, Entry{std::move(body), count});
}

}  // namespace lockstep::hosts

int main(int argc, char** argv) try {
  const auto& cases = lockstep::hosts::cases();
  const auto chosen = argc > 1 ? cases.find(argv[1]) : cases.end();
  if (chosen == cases.end()) {
    std::fputs("Usage: test_hosts CASE [COUNT]\nThe cases are:\n", stderr);
    for (const auto& [name, entry] : cases) std::fprintf(stderr, "  %s\n", name.c_str());
    return 2;
  }
  chosen->second.body(argc > 2 ? std::stoi(argv[2]) : chosen->second.count);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

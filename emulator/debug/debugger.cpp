#include "emulator/debug/debugger.hpp"

#include <algorithm>
#include <cstdlib>

#include "emulator/debug/session.hpp"
#include "isa/error.hpp"

namespace lockstep::debug {

struct Debugger::State {
  /// The symbols outlast their program, as the history of values may have their types.
  struct Built {
    std::weak_ptr<const frontend::Program> program;
    std::unique_ptr<const Symbols> symbols;
  };

  explicit State(const char* socket) : socket(socket) {}

  std::mutex building;
  std::map<frontend::SpirvWords, Sources::Texts> sources;
  std::vector<Built> programs;

  std::mutex launching;
  std::string socket;
  std::optional<Session> session;
};

Debugger::Debugger(const char* socket) : state_(std::make_unique<State>(socket)) {}

Debugger* Debugger::attached() {
  // Never destroyed, since a kernel may still run while its process exits.
  static Debugger* const debugger = [] {
    const char* socket = std::getenv(kDebuggerVariable);
    return socket != nullptr && *socket != '\0' ? new Debugger(socket) : nullptr;
  }();
  return debugger;
}

void Debugger::remember_source(const frontend::CompileRequest& request, const frontend::SpirvWords& module) {
  Sources::Texts texts = {{request.file_name, request.source}};
  for (const frontend::Header& header : request.headers)
    texts[header.name] = texts["./" + header.name] = header.text;
  const std::lock_guard lock(state_->building);
  state_->sources[module] = std::move(texts);
}

std::shared_ptr<const frontend::Program> Debugger::build(std::span<const frontend::SpirvWords> modules) {
  const std::lock_guard lock(state_->building);
  Sources::Texts texts;
  for (const frontend::SpirvWords& module : modules) {
    if (const auto found = state_->sources.find(module); found != state_->sources.end())
      texts.insert(found->second.begin(), found->second.end());
  }
  const auto program = std::make_shared<frontend::Program>();
  state_->programs.push_back({program, std::make_unique<Symbols>(modules, std::move(texts), *program)});
  return program;
}

void Debugger::run(const frontend::Program& program, size_t kernel, const LaunchPlan& plan) {
  const std::lock_guard one_at_a_time(state_->launching);
  const Symbols* own = nullptr;
  std::vector<const Symbols*> live;
  {
    const std::lock_guard lock(state_->building);
    for (const State::Built& built : state_->programs) {
      const auto alive = built.program.lock();
      if (alive) live.push_back(built.symbols.get());
      if (alive.get() == &program) own = built.symbols.get();
    }
  }
  ensure(own != nullptr, "a program was not built for the debugger");
  if (!state_->session) state_->session.emplace(Channel::connect(state_->socket));
  state_->session->run(*own, kernel, plan, std::move(live));
}

}  // namespace lockstep::debug

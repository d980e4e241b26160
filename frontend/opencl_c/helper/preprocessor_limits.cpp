#include "frontend/opencl_c/helper/preprocessor_limits.hpp"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/MacroArgs.h>
#include <clang/Lex/MacroInfo.h>
#include <fmt/core.h>

#include "frontend/process/limits.hpp"

namespace lockstep::frontend {
namespace {

constexpr uint64_t kMostMacroTokens = 1 << 24;

/// The arguments lie end to end.
uint64_t count_tokens(const clang::MacroArgs* arguments) {
  if (arguments == nullptr || arguments->getNumMacroArguments() == 0) return 0;
  const clang::Token* last = arguments->getUnexpArgument(arguments->getNumMacroArguments() - 1);
  return last - arguments->getUnexpArgument(0) + clang::MacroArgs::getArgLength(last);
}

class PreprocessorLimits : public clang::PPCallbacks {
 public:
  explicit PreprocessorLimits(const clang::SourceManager& sources) : sources_(sources) {}

  void FileChanged(clang::SourceLocation start, FileChangeReason reason, clang::SrcMgr::CharacteristicKind,
                   clang::FileID) override {
    if (reason == EnterFile) meter_.add_file(sources_.getFileIDSize(sources_.getFileID(start)));
  }

  void MacroExpands(const clang::Token&, const clang::MacroDefinition& macro, clang::SourceRange,
                    const clang::MacroArgs* arguments) override {
    tokens_ += macro.getMacroInfo()->getNumTokens() + count_tokens(arguments);
    if (tokens_ > kMostMacroTokens)
      refuse_past_limit(fmt::format("{} tokens in expanded macros", kMostMacroTokens));
  }

 private:
  const clang::SourceManager& sources_;
  SourceMeter meter_;
  uint64_t tokens_ = 0;
};

}  // namespace

std::unique_ptr<clang::PPCallbacks> limit_preprocessor(const clang::SourceManager& sources) {
  return std::make_unique<PreprocessorLimits>(sources);
}

}  // namespace lockstep::frontend

#include "frontend/opencl_c/helper/clang.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <fmt/core.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "frontend/opencl_c/helper/dependencies.hpp"
#include "frontend/opencl_c/helper/environment.hpp"
#include "frontend/opencl_c/helper/preprocessor_limits.hpp"
#include "frontend/opencl_c/helper/rewrites.hpp"
#include "isa/byte_order_mark.hpp"

namespace lockstep::frontend {
namespace {

constexpr const char* kPreludeName = "/<built-in>/prelude.h";

/// Prepares each function for code generation.
class FunctionEditor : public clang::ASTConsumer {
 public:
  explicit FunctionEditor(clang::ASTContext& context) : context_(context) {}

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) {
      auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
      if (function == nullptr || !function->doesThisDeclarationHaveABody()) continue;
      // Otherwise -O0 omits the body of a C99 inline function, expecting a copy in some other file.
      if (function->isInlined()) function->addAttr(clang::AlwaysInlineAttr::CreateImplicit(context_));
      bracket_loops(*function->getBody(), *function);
    }
    return true;
  }

 private:
  /// Clang would take time and memory for each element that it zeroes.
  bool is_huge(clang::QualType type) const {
    constexpr int64_t kMostBytes = 1 << 20;
    const auto size = context_.getTypeSizeInCharsIfKnown(type);
    return size && size->getQuantity() > kMostBytes;
  }

  /// See mark_declarations().
  void spare_from_zeroing(clang::DeclStmt& statement) {
    for (clang::Decl* declaration : statement.decls()) {
      auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
      if (variable != nullptr && (variable->hasInit() || is_huge(variable->getType())))
        variable->addAttr(clang::UninitializedAttr::CreateImplicit(context_));
    }
  }

  /// A label becomes a named block even where control never gets to it, as after an endless loop.
  void bracket_loops(clang::Stmt& parent, clang::FunctionDecl& function) {
    if (auto* block = llvm::dyn_cast<clang::BlockExpr>(&parent)) bracket_loops(*block->getBody(), function);
    for (clang::Stmt*& child : parent.children()) {
      if (child == nullptr) continue;
      if (auto* declarations = llvm::dyn_cast<clang::DeclStmt>(child)) spare_from_zeroing(*declarations);
      bracket_loops(*child, function);
      if (!llvm::isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt>(child)) continue;
      const clang::SourceLocation begin = child->getBeginLoc();
      const clang::SourceLocation end = child->getEndLoc();
      child = clang::CompoundStmt::Create(
          context_, {label(kBeforeLoop, begin, function), child, label(kAfterLoop, end, function)}, {}, begin,
          end);
    }
  }

  clang::Stmt* label(llvm::StringRef name, clang::SourceLocation location, clang::FunctionDecl& function) {
    auto* declaration = clang::LabelDecl::Create(context_, &function, location, &context_.Idents.get(name));
    auto* statement =
        new (context_) clang::LabelStmt(location, declaration, new (context_) clang::NullStmt(location));
    declaration->setStmt(statement);
    return statement;
  }

  clang::ASTContext& context_;
};

/// Lets a program enable any extension that the device has, also one that clang knows only in a later version
/// of the language or not at all.
class ExtensionPragmas : public clang::PPCallbacks {
 public:
  ExtensionPragmas(const CompileRequest& request, clang::DiagnosticsEngine& diagnostics)
      : request_(request), diagnostics_(diagnostics) {}

  void PragmaOpenCLExtension(clang::SourceLocation location, const clang::IdentifierInfo* name,
                             clang::SourceLocation, unsigned) override {
    using namespace clang::diag;
    const Severity severity =
        has_extension(request_, name->getName()) ? Severity::Ignored : Severity::Warning;
    diagnostics_.setSeverity(warn_pragma_unknown_extension, severity, location);
    diagnostics_.setSeverity(warn_pragma_unsupported_extension, severity, location);
  }

 private:
  const CompileRequest& request_;
  clang::DiagnosticsEngine& diagnostics_;
};

/// From OpenCL C 2.0, a kernel may take a struct that holds pointers. Clang 15 complains in every version,
/// but keeps the kernel and compiles it correctly.
void allow_pointers_in_kernel_structs(clang::CompilerInstance& compiler) {
  if (compiler.getLangOpts().OpenCLVersion < 200) return;
  compiler.getDiagnostics().setSeverity(clang::diag::err_record_with_pointers_kernel_param,
                                        clang::diag::Severity::Ignored, {});
}

class Action : public clang::EmitLLVMOnlyAction {
 public:
  Action(const CompileRequest& request, Dependencies& dependencies)
      : request_(request), dependencies_(dependencies) {}

 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef file) override {
    allow_pointers_in_kernel_structs(compiler);
    compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<ExtensionPragmas>(request_, compiler.getDiagnostics()));
    compiler.getPreprocessor().addPPCallbacks(watch_clock(dependencies_));
    compiler.getPreprocessor().addPPCallbacks(limit_preprocessor(compiler.getSourceManager()));
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(std::make_unique<FunctionEditor>(compiler.getASTContext()));
    consumers.push_back(EmitLLVMOnlyAction::CreateASTConsumer(compiler, file));
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

 private:
  const CompileRequest& request_;
  Dependencies& dependencies_;
};

/// A source that was joined from several files may have a byte order mark from each.
std::unique_ptr<llvm::MemoryBuffer> to_buffer(llvm::StringRef text, llvm::StringRef name) {
  llvm::SmallVector<llvm::StringRef> pieces;
  text.split(pieces, kByteOrderMark);
  std::string joined;
  for (const llvm::StringRef& piece : pieces) {
    const bool starts_file = joined.empty() || llvm::StringRef("\r\n;}").contains(joined.back());
    if (!starts_file) joined += kByteOrderMark;
    joined += piece;
  }
  return llvm::MemoryBuffer::getMemBufferCopy(joined, name);
}

std::string source_folder(const CompileRequest& request) {
  const llvm::StringRef folder = llvm::sys::path::parent_path(request.file_name);
  return folder.empty() ? "." : folder.str();
}

std::vector<std::string> clang_arguments(const CompileRequest& request, const BuildOptions& options,
                                         LineInformation lines) {
  const unsigned version = options.language_version;
  std::vector<std::string> arguments = {"-triple=spir64-unknown-unknown",
                                        "-xcl",
                                        fmt::format("-cl-std=CL{}.{}", version / 100, version / 10 % 10),
                                        "-O0",
                                        "-disable-O0-optnone",
                                        "-disable-llvm-passes",
                                        "-disable-llvm-verifier",
                                        "-disable-free",
                                        "-no-opaque-pointers",
                                        "-fpreserve-vec3-type",
                                        "-ffp-contract=on",
                                        "-cl-kernel-arg-info",
                                        "-fdeclare-opencl-builtins",
                                        "-ftrivial-auto-var-init=zero",
                                        "-nostdsysteminc",
                                        "-nobuiltininc",
                                        "-internal-isystem",
                                        LOCKSTEP_CLANG_HEADERS,
                                        "-include",
                                        kPreludeName,
                                        "-ferror-limit",
                                        "20",
                                        "-Wno-invalid-source-encoding",
                                        "-Wno-null-character"};
  if (options.debug || lines == LineInformation::Keep) {
    // File names stay as they were given, with no directory put before them.
    arguments.insert(arguments.end(),
                     {options.debug ? "-debug-info-kind=limited" : "-debug-info-kind=line-tables-only",
                      "-dwarf-version=4", "-fdebug-compilation-dir=<here>", "-fdebug-prefix-map=<here>="});
  }
  arguments.insert(arguments.end(), {request.headers.empty() ? "-iquote" : "-I", source_folder(request)});
  llvm::append_range(arguments, extension_arguments(request, version));
  llvm::append_range(arguments, options.clang_arguments);
  return arguments;
}

/// The disk, under the prelude and the request's headers, which lie beside its source.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> file_system(const CompileRequest& request,
                                                            Dependencies& dependencies) {
  auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(watch_disk(dependencies));
  auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  files->pushOverlay(memory);
  const auto add = [&](llvm::StringRef path, llvm::StringRef text) {
    memory->addFile(path, 0, to_buffer(text, path));
  };
  add(kPreludeName, prelude(request));
  for (const Header& header : request.headers) {
    add(llvm::sys::path::is_absolute(header.name) ? header.name : source_folder(request) + "/" + header.name,
        header.text);
  }
  return files;
}

}  // namespace

llvm::Module* run_clang(const CompileRequest& request, const BuildOptions& options, LineInformation lines,
                        CompileResult& result) {
  note_own_libraries(result.dependencies);
  const std::vector<std::string> arguments = clang_arguments(request, options, lines);
  std::vector<const char*> pointers;
  pointers.reserve(arguments.size());
  for (const std::string& argument : arguments) pointers.push_back(argument.c_str());

  llvm::raw_string_ostream messages(result.log);
  auto compiler = std::make_unique<clang::CompilerInstance>();
  compiler->setVerboseOutputStream(messages);
  clang::TextDiagnosticPrinter printer(messages, &compiler->getDiagnosticOpts());
  compiler->createDiagnostics(&printer, /*ShouldOwnClient=*/false);
  if (!clang::CompilerInvocation::CreateFromArgs(compiler->getInvocation(), pointers,
                                                 compiler->getDiagnostics())) {
    return nullptr;
  }
  compiler->createDiagnostics(&printer, /*ShouldOwnClient=*/false);  // Again, now with the warning options.
  compiler->createFileManager(file_system(request, result.dependencies));

  // The source's name is only a label: it may well include a real file that has the same one.
  const auto source = to_buffer(request.source, request.file_name);
  compiler->getFrontendOpts().Inputs = {clang::FrontendInputFile(*source, clang::Language::OpenCL)};
  compiler->getCodeGenOpts().MainFileName = llvm::sys::path::filename(request.file_name);

  auto action = std::make_unique<Action>(request, result.dependencies);
  llvm::Module* module = compiler->ExecuteAction(*action) ? action->takeModule().release() : nullptr;
  // The action owns the module's context, and tearing down would only keep the host waiting.
  llvm::BuryPointer(std::move(action));
  llvm::BuryPointer(std::move(compiler));
  return module;
}

}  // namespace lockstep::frontend

#include "source/parse/Parser.h"

#include "language/opencl/Dialect.h"
#include "source/parse/Directives.h"
#include "source/text/Document.h"
#include "source/parse/Outline.h"
#include "source/parse/Precompiled.h"

#include <clang/Frontend/CompilerInvocation.h>
#include <llvm/Support/Path.h>

#include <deque>

using namespace clang;

namespace unspill {
namespace {

constexpr size_t MaxRecentParses = 32;
constexpr size_t MaxRecentBytes = 64 << 20;

std::string directoryOf(StringRef path) {
  return llvm::sys::path::parent_path(absolutePath(path)).str();
}

/// Why `text` is not worth parsing, if it is not.
const char *problemWith(StringRef text) {
  if (text.empty())
    return "the file is empty";
  if (text.size() > MaxFileBytes)
    return "the program is larger than 64 MB";
  // Hosts that embed a kernel often end it with a null byte.
  if (text.rtrim('\0').contains('\0') || text.starts_with('\0'))
    return "the file is binary, not OpenCL C source";
  return nullptr;
}

} // namespace

struct Parser::Build {
  HostOptions host;
  Setup setup;
  /// The latest parse with no focus.
  std::shared_ptr<const Unit> whole;
  std::optional<Outline> outline;
  /// The latest parses for steps, with their focus if they left anything out. A rule takes the same
  /// steps to decide and to act, and again for each other home that it tries.
  std::deque<std::pair<std::string, std::shared_ptr<const Unit>>> recent;

  void remember(StringRef focus, std::shared_ptr<const Unit> unit) {
    recent.emplace_back(focus, std::move(unit));
    size_t bytes = 0;
    for (const auto &[name, kept] : recent)
      bytes += kept->ast().getASTAllocatedMemory() + kept->text().size() * (1 + sizeof(Origin));
    // One out for each one in keeps the size; two shrink it.
    for (size_t excess = (recent.size() > MaxRecentParses) + 2 * (bytes > MaxRecentBytes);
         excess > 0 && !recent.empty(); --excess)
      recent.pop_front();
  }
};

Parser::Parser(const Program &program)
    : program(program), files(llvm::makeIntrusiveRefCnt<Files>()), builds(program.builds.size()) {
  const auto editable = std::ranges::find(program.pieces, true, &Piece::editable);
  const Piece &main = editable == program.pieces.end() ? program.pieces.back() : *editable;
  const bool isWholeFile = program.pieces.size() == 1 && main.offset == 0;
  path = isWholeFile ? absolutePath(main.path) : directoryOf(main.path) + "/<program>";
  // A header that is written out amid its includer must not come in a second time.
  if (main.offset == 0 && llvm::any_of(program.pieces, std::mem_fn(&Piece::varies)))
    files->add(main.path, "");
}

Parser::~Parser() = default;

Parser::Build &Parser::prepare(size_t index) {
  if (builds[index])
    return *builds[index];
  builds[index] = std::make_unique<Build>(HostOptions(program.builds[index]));
  Build &build = *builds[index];
  std::vector<std::string> directories;
  for (const Piece &piece : program.pieces)
    if (!llvm::is_contained(directories, directoryOf(piece.path)))
      directories.push_back(directoryOf(piece.path));

  const Text original = Document(program).text();
  Dialect dialect;
  build.setup = makeSetup(build.host, dialect, directories);
  build.whole = run(build, original);
  for (bool improved = true; improved;) {
    improved = false;
    for (const Dialect &next : dialectsToTry(dialect, build.host, build.whole->errors())) {
      Build trial{build.host, makeSetup(build.host, next, directories)};
      trial.whole = run(trial, original);
      if (trial.whole->errors().size() < build.whole->errors().size()) {
        build = std::move(trial);
        dialect = next;
        improved = true;
        break;
      }
    }
  }
  return build;
}

void Parser::checkTerminators(Parse &parse) const {
  const SourceManager &sources = parse.ast->getSourceManager();
  const StringRef text = parse.text.str();
  Origin start = 0;
  for (const Piece &piece : program.pieces) {
    const Range origins{start, Origin(start + piece.text.size())};
    start = origins.end;
    if (piece.terminator.empty())
      continue;
    for (size_t at = 0; (at = text.find(piece.terminator, at)) != StringRef::npos; ++at)
      if (origins.contains(parse.text.origin(at)))
        parse.errors.push_back({sources.getComposedLoc(sources.getMainFileID(), at),
                                "'" + piece.terminator + "' would end the host's raw string"});
  }
}

std::shared_ptr<const Unit> Parser::run(const Build &build, Text text,
                                        ArrayRef<Range> bodiesToSkip) {
  auto parse = std::make_unique<Parse>();
  parse->text = std::move(text);
  Request request{build.setup, path, parse->text.str().str(),
                  build.setup.builtins + build.setup.definitions};
  std::vector<std::string> problems = build.host.errors;
  if (const char *problem = problemWith(request.buffer))
    problems.emplace_back(problem);
  if (!problems.empty())
    request.buffer.assign(request.buffer.size(), ' ');
  for (const Range body : bodiesToSkip)
    blankOut(request.buffer, body, ";");
  if (program.dropsIncludes)
    for (const Directive &directive :
         Directives(request.buffer, build.setup.invocation->getLangOpts(), /*keepWords=*/false).all)
      if (directive.kind == Directive::Include)
        blankOut(request.buffer, directive.range);

  skipPrelude(request, files, *parse);
  compile(std::move(request), files, *parse);
  addHints(*parse);
  checkTerminators(*parse);
  for (std::string &problem : problems)
    parse->errors.push_back({{}, std::move(problem), 0, /*spoilsAll=*/true});
  Origin start = 0;
  for (const Piece &piece : program.pieces) {
    const Range origins{start, Origin(start + piece.text.size())};
    start = origins.end;
    if (piece.varies)
      parse->varying.push_back(origins);
  }
  parse->isShared = program.isShared;
  return std::make_shared<Unit>(std::move(parse));
}

std::shared_ptr<const Unit> Parser::parse(Text text, size_t index, StringRef focus) {
  Build &build = prepare(index);
  if (build.whole->text() == text)
    return build.whole;
  for (const auto &[name, unit] : build.recent)
    if ((name.empty() || name == focus) && unit->text() == text) {
      if (focus.empty()) {
        build.outline.reset();
        build.whole = unit;
      }
      return unit;
    }
  if (!focus.empty()) {
    if (!build.outline)
      build.outline.emplace(build.whole);
    const std::vector<Range> bodies = build.outline->bodiesBeyond(focus, text.str());
    auto unit = run(build, text, bodies);
    const FunctionDecl *function = unit->function(focus);
    const bool isEnough = bodies.empty() || (function && !reachesMissingBody(*unit, *function));
    if (!isEnough)
      unit = run(build, std::move(text));
    build.remember(isEnough && !bodies.empty() ? focus : "", unit);
    return unit;
  }
  build.outline.reset();
  return build.whole = run(build, std::move(text));
}

std::shared_ptr<const Unit> parseProgram(const Program &program, size_t build) {
  return Parser(program).parse(Document(program).text(), build);
}

} // namespace unspill

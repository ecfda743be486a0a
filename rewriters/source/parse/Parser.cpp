#include "source/parse/Parser.h"

#include "source/parse/Directives.h"
#include "source/parse/Precompiled.h"
#include "source/text/Document.h"
#include "source/text/Style.h"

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
    return "the file is binary, not source code";
  return nullptr;
}

/// Makes the conditionals in `buffer` take the arms that the build imposes.
void force(std::string &buffer, const Directives &directives, const Build &build) {
  for (const Directive &directive : directives.all)
    if (const auto outcome =
            build.forced.find(buffer.substr(directive.range.begin, directive.range.size()));
        outcome != build.forced.end())
      blankOut(buffer, directive.range,
               std::string(directive.kind == Directive::If ? "#if " : "#elif ") +
                   (outcome->second ? "1" : "0"));
}

Context contextOf(const Program &program, const Frontend &frontend, BuildSearch search) {
  const Text text = Document(program).text();
  Context context{.frontend = &frontend,
                  .style = std::make_shared<Style>(text.str()),
                  .isShared = program.isShared,
                  .search = search,
                  .hasOneBuild = program.builds.size() == 1};
  context.includersText = program.includersMacros;
  context.includers =
      std::make_shared<Directives>(program.includersMacros, LangOptions(), /*keepWords=*/false);
  Origin start = 0;
  for (const Piece &piece : program.pieces) {
    if (piece.varies)
      context.varying.push_back({start, Origin(start + piece.text.size())});
    start += piece.text.size();
  }
  const auto first = frontend.macrosOf(program.builds.front());
  for (const BuildOptions &options : llvm::drop_begin(program.builds)) {
    std::vector<std::pair<std::string, std::string>> differences;
    std::ranges::set_symmetric_difference(first, frontend.macrosOf(options),
                                          std::back_inserter(differences));
    context.differing.insert_range(llvm::make_first_range(differences));
  }
  return context;
}

} // namespace

struct Parser::Reader {
  Setup setup;
  /// A rule takes the same steps to decide and to act, and again for each home that it tries.
  std::deque<std::shared_ptr<const Unit>> recent;

  void remember(std::shared_ptr<const Unit> unit, size_t most) {
    recent.push_back(std::move(unit));
    size_t bytes = 0;
    for (const auto &kept : recent)
      bytes += kept->ast().getASTAllocatedMemory() +
               kept->text().size() * (1 + sizeof(Origin) + sizeof(Mark));
    // One out for each one in keeps the size; two shrink it.
    for (size_t excess = (recent.size() > most) + 2 * (bytes > MaxRecentBytes);
         excess > 0 && recent.size() > 1; --excess)
      recent.pop_front();
  }
};

Parser::Parser(const Program &program, const Frontend &frontend, BuildSearch search)
    : program(program), frontend(frontend),
      context(std::make_shared<Context>(contextOf(program, frontend, search))),
      files(llvm::makeIntrusiveRefCnt<Files>()) {
  for (const Piece &piece : program.pieces)
    if (!llvm::is_contained(directories, directoryOf(piece.path)))
      directories.push_back(directoryOf(piece.path));
  const auto editable = std::ranges::find(program.pieces, true, &Piece::editable);
  const Piece &main = editable == program.pieces.end() ? program.pieces.back() : *editable;
  const bool isWholeFile = program.pieces.size() == 1 && main.offset == 0;
  path = isWholeFile ? absolutePath(main.path) : directoryOf(main.path) + "/<program>";
  // A header that is written out amid its includer must not come in a second time.
  if (main.offset == 0 && llvm::any_of(program.pieces, [&](const Piece &piece) {
        return piece.varies ||
               (program.language != SourceLanguage::OpenCL && piece.path != main.path);
      }))
    files->add(main.path, "");
}

Parser::~Parser() = default;

void Parser::restart(llvm::StringSet<> calledElsewhere, const Build *kept) {
  auto next = std::make_shared<Context>(*context);
  next->calledElsewhere = std::move(calledElsewhere);
  context = std::move(next);
  std::erase_if(readers, [&](const auto &entry) { return !kept || entry.first != *kept; });
  for (auto &[build, reader] : readers)
    reader->recent.clear();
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

std::shared_ptr<const Unit> Parser::run(const Setup &setup, const Build &build, Text text) {
  auto parse = std::make_unique<Parse>();
  parse->text = std::move(text);
  parse->context = context;
  parse->instance = build.instance;
  Request request{setup, path, parse->text.str().str(), setup.builtins + setup.definitions};

  std::vector<std::string> problems = setup.errors;
  if (const char *problem = problemWith(request.buffer))
    problems.emplace_back(problem);
  if (!problems.empty())
    request.buffer.assign(request.buffer.size(), ' ');
  if (program.dropsIncludes || !build.forced.empty()) {
    const Directives directives(request.buffer, setup.invocation->getLangOpts(),
                                /*keepWords=*/false);
    force(request.buffer, directives, build);
    for (const Directive &directive : directives.all)
      if (program.dropsIncludes && directive.kind == Directive::Include)
        blankOut(request.buffer, directive.range);
  }
  skipPrelude(request, files, *parse);
  compile(std::move(request), files, *parse);
  frontend.explainErrors(*parse);
  checkTerminators(*parse);
  for (std::string &problem : problems)
    parse->errors.push_back({{}, std::move(problem), 0, /*spoilsAll=*/true});

  const SourceManager &sources = parse->ast->getSourceManager();
  parse->text.markFrom(sources.getLocForStartOfFile(sources.getMainFileID()).getRawEncoding());
  return std::make_shared<Unit>(std::move(parse));
}

std::shared_ptr<const Unit> Parser::parse(Text text, const Build &build) {
  std::unique_ptr<Reader> &reader = readers[build];
  if (!reader) {
    std::map<std::string, std::shared_ptr<const Unit>> trials;
    reader = std::make_unique<Reader>(
        frontend.setUp(build.options, directories, [&](const Setup &setup) {
          return (trials[setup.builtinsKey] = run(setup, build, text))->errors().vec();
        }));
    reader->recent.push_back(trials.at(reader->setup.builtinsKey));
  }
  for (const auto &unit : reader->recent)
    if (unit->text() == text)
      return unit;
  reader->remember(run(reader->setup, build, std::move(text)),
                   std::max<size_t>(2, MaxRecentParses / readers.size()));
  return reader->recent.back();
}

std::shared_ptr<const Unit> Parser::parseStrictly(Text text, const Build &build) {
  Setup setup = readers.at(build)->setup;
  const auto invocation = std::make_shared<CompilerInvocation>(*setup.invocation);
  invocation->getLangOpts().AccessControl = true;
  setup.invocation = invocation;
  return run(setup, build, std::move(text));
}

} // namespace unspill

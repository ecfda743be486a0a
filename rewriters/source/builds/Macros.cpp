#include "source/builds/Macros.h"

#include "source/parse/Frontend.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/BitVector.h>

#include <mutex>

using namespace clang;

namespace unspill {
namespace {

/// Many programs, and every step, include the same headers.
std::shared_ptr<const Directives> directivesOf(const Parse::Inclusion &header,
                                               const LangOptions &language) {
  static std::mutex mutex;
  static std::unordered_map<std::uint64_t, std::shared_ptr<const Directives>> byContent;
  const std::scoped_lock lock(mutex);
  auto &known = byContent[header.hash];
  if (!known)
    known = std::make_shared<Directives>(header.text, language, /*keepWords=*/false);
  return known;
}

} // namespace

Macros::Macros(const Unit &unit)
    : unit(unit), ownDirectives(unit.text().str(), unit.ast().getLangOpts(), /*keepWords=*/true),
      all{{unit.text().str(), 0, &ownDirectives}} {
  for (const Parse::Inclusion &header : unit.parsed().inclusions) {
    shared.push_back(directivesOf(header, unit.ast().getLangOpts()));
    all.push_back({header.text, header.hash, shared.back().get(), header.includer + 1,
                   header.offset, header.hasNamesake});
  }
  for (File &header : llvm::drop_begin(all))
    header.hasVariants |= isNamedByOption(header);
  kinds.clear();
}

bool Macros::isNamedByOption(const File &header) const {
  if (header.includer < 0)
    return false;
  const ArrayRef<Directive> before =
      all[header.includer].directives->directivesIn({0, header.includedAt + 1});
  if (before.empty() || before.back().name.empty())
    return false;
  const MacroInfo *macro =
      unit.preprocessor().getMacroInfo(&unit.ast().Idents.get(before.back().name));
  return macro && macro->isObjectLike() && kindOf(before.back().name) == Kind::Open;
}

std::optional<Macros::Position> Macros::positionOf(SourceLocation location) const {
  const SourceManager &sources = unit.sources();
  const auto [file, offset] = sources.getDecomposedExpansionLoc(location);
  if (file.isInvalid())
    return std::nullopt;
  const auto [known, isNew] = indices.try_emplace(file, file == sources.getMainFileID() ? 0 : -1);
  if (isNew && known->second < 0) {
    const StringRef text = sources.getBufferData(file);
    for (const auto [index, candidate] : llvm::enumerate(all))
      if (known->second < 0 && candidate.text.data() == text.data())
        known->second = index;
  }
  return known->second < 0 ? std::nullopt : std::optional(Position{known->second, offset});
}

SmallVector<std::pair<int, const Conditional *>, 2>
Macros::conditionalsOver(Position position) const {
  SmallVector<std::pair<int, const Conditional *>, 2> found;
  for (; position.file >= 0;
       position = {all[position.file].includer, all[position.file].includedAt})
    for (const Conditional *conditional :
         all[position.file].directives->conditionalsAround(position.offset))
      found.emplace_back(position.file, conditional);
  return found;
}

bool Macros::varies(Position position) const {
  for (; position.file > 0; position = {all[position.file].includer, all[position.file].includedAt})
    if (all[position.file].hasVariants && !unit.parsed().context->search.areAllListed)
      return true;
  // What the build options include is as configurable as they are.
  if (position.file < 0)
    return !unit.parsed().context->search.areAllListed;
  return llvm::any_of(unit.parsed().context->varying, [&](Range piece) {
    return piece.contains(unit.text().origin(position.offset));
  });
}

bool Macros::anyVaries() const {
  return !unit.parsed().context->varying.empty() ||
         llvm::any_of(all, std::mem_fn(&File::hasVariants));
}

bool Macros::isConditional(SourceLocation definition, SourceLocation use) const {
  const Context &context = *unit.parsed().context;
  const auto defined = positionOf(definition);
  if (!defined || varies(*defined))
    return defined.has_value();
  if (context.search.areAllListed && context.hasOneBuild)
    return false;
  const auto used = positionOf(use);
  return llvm::any_of(conditionalsOver(*defined), [&](const auto &around) {
    return !used || around.first != used->file || !around.second->range.contains(used->offset);
  });
}

void Macros::forEachDefinition(StringRef name,
                               llvm::function_ref<void(Position, const Directive &)> visit) const {
  for (const auto [index, file] : llvm::enumerate(all))
    if (const auto found = file.directives->definitions.find(name);
        found != file.directives->definitions.end())
      for (const unsigned definition : found->second) {
        const Directive &directive = file.directives->all[definition];
        visit({static_cast<int>(index), directive.range.begin}, directive);
      }
}

bool Macros::isDefault(Position position, const Directive &definition) const {
  const Directives &file = *all[position.file].directives;
  const auto around = file.conditionalsAround(position.offset);
  if (around.empty() || definition.kind != Directive::Define)
    return false;
  const Directive &test = file.all[around.back()->arms.front().first];
  return test.testsDefinition && llvm::is_contained(test.mentions, definition.name);
}

Macros::Kind Macros::findKind(StringRef name) const {
  const SourceManager &sources = unit.sources();
  const Context &context = *unit.parsed().context;
  const IdentifierInfo *identifier = &unit.ast().Idents.get(name);
  const MacroDirective *history =
      identifier->hadMacroDefinition()
          ? unit.preprocessor().getLocalMacroDirectiveHistory(identifier)
          : nullptr;
  if (!history || (history->getMacroInfo() && history->getMacroInfo()->isBuiltinMacro()))
    return Kind::Fixed;

  bool isGiven = false;
  for (; history; history = history->getPrevious()) {
    const SourceLocation at = history->getLocation();
    // Clang's own limits, such as __INT_MAX__, are the same on every device.
    isGiven |= at.isInvalid() || sources.isWrittenInCommandLineFile(at) ||
               (sources.isWrittenInBuiltinFile(at) && !name.ends_with("_MAX__"));
  }
  bool isForeign = false;
  bool isChosen = false;
  bool isNumber = true;
  forEachDefinition(name, [&](Position position, const Directive &definition) {
    isGiven |= isDefault(position, definition);
    // Another includer may find another file, or redefine the number first.
    isForeign |=
        varies(position) || (context.isShared && position.file != 0 && definition.isNumber);
    // Where the whole text is under one conditional, that chooses nothing.
    isChosen |= llvm::any_of(conditionalsOver(position), [&](const auto &around) {
      return around.first != 0 || unit.trace().tokens.empty() ||
             !around.second->range.contains(
                 {unit.trace().tokens.front().expansion, unit.trace().tokens.back().expansion});
    });
    isNumber &= definition.isNumber || definition.kind == Directive::Undef;
  });

  if (isForeign || (isGiven && !context.search.areAllListed))
    return Kind::Open;
  if (isGiven) {
    const MacroInfo *macro = unit.preprocessor().getMacroInfo(identifier);
    const bool isInteger =
        macro && macro->isObjectLike() && macro->getNumTokens() == 1 &&
        macro->tokens()[0].is(tok::numeric_constant) &&
        !StringRef(unit.preprocessor().getSpelling(macro->tokens()[0])).contains('.');
    return !context.differing.contains(name) ? Kind::Fixed
           : isInteger                       ? Kind::Number
                                             : Kind::Chosen;
  }
  if (!isChosen || (context.search.areAllListed && context.hasOneBuild))
    return Kind::Fixed;
  return isNumber ? Kind::Number : Kind::Chosen;
}

Macros::Kind Macros::kindOf(StringRef name) const {
  const auto known = kinds.find(name);
  return known != kinds.end() ? known->second : kinds[name] = findKind(name);
}

bool Macros::isMentionedByAMacro(StringRef name) const {
  return main().mentioned.contains(name) || llvm::any_of(all, [&](const File &file) {
           return file.directives->definitions.contains(name);
         });
}

bool Macros::isNamedUnseen(StringRef function) const {
  if (!unseenNames) {
    const StringRef text = unit.text().str();
    llvm::BitVector seen(text.size() + 1);
    for (const ExpandedToken &token : unit.trace().tokens)
      seen.set(token.offset);
    unseenNames.emplace();
    for (const Word &word : main().words)
      if (!seen[word.offset] && !text.take_front(word.offset).rtrim().ends_with("void"))
        unseenNames->insert(word.text);
  }
  const Context &context = *unit.parsed().context;
  if (context.search.areAllListed && context.hasOneBuild)
    return false;
  // Inactive code may paste the name together.
  constexpr size_t ShortestStem = 3;
  if (!main().conditionals.empty())
    for (size_t length = ShortestStem; length < function.size(); ++length)
      if (unseenNames->contains(function.take_front(length)) && unit.text().str().contains("##"))
        return true;
  return unseenNames->contains(function);
}

std::vector<Word> Macros::positionalWords() const {
  if (llvm::none_of(all, [](const File &file) { return file.directives->namesPosition; }))
    return {};
  // Host code reports an error with its file and its line.
  const auto leadingToPosition = [&](bool isOnHost) {
    llvm::StringSet<> names{"__LINE__", "__COUNTER__"};
    for (bool grew = true; std::exchange(grew, false);)
      for (const File &file : all)
        for (const Directive &directive : file.directives->all) {
          const bool reports = isOnHost && llvm::is_contained(directive.mentions, "__FILE__");
          const auto leads = [&](StringRef name) {
            return names.contains(name) && !(reports && name == "__LINE__");
          };
          if (directive.kind == Directive::Define && llvm::any_of(directive.mentions, leads))
            grew |= names.insert(directive.name).second;
        }
    return names;
  };
  const llvm::StringSet<> names = leadingToPosition(false);
  const llvm::StringSet<> namesOnHost = leadingToPosition(true);
  const auto isOnHost = [&](const Word &word) {
    const auto holds = [&](const Decl *decl) {
      const auto *function = dyn_cast<FunctionDecl>(decl);
      return function && function->doesThisDeclarationHaveABody() && function->getBody() &&
             !unit.parsed().context->frontend->runsOnDevice(*function) &&
             unit.extent(function->getBody()->getSourceRange()).contains(word.offset);
    };
    return llvm::any_of(unit.declarations(), holds) || llvm::any_of(unit.parsed().patterns, holds);
  };

  std::vector<Word> words;
  StringRef previous;
  for (const Word &word : main().words) {
    const bool followsFile = std::exchange(previous, word.text) == "__FILE__";
    if (!names.contains(word.text) || word.isPrinted)
      continue;
    const ArrayRef<Directive> before = main().directivesIn({0, word.offset});
    const bool isInDirective = !before.empty() && before.back().range.contains(word.offset);
    const bool reports =
        !namesOnHost.contains(word.text) || (followsFile && word.text == "__LINE__");
    if (!(isInDirective && !before.back().isConditional()) && !(reports && isOnHost(word)))
      words.push_back(word);
  }
  return words;
}

unsigned Macros::firstTokenFrom(unsigned offset) const {
  const StringRef text = unit.text().str();
  Lexer lexer(SourceLocation(), unit.ast().getLangOpts(), text.begin(), text.begin() + offset,
              text.end());
  Token token;
  lexer.LexFromRawLexer(token);
  return lexer.getCurrentBufferOffset() - token.getLength();
}

bool Macros::takes(Range arm) const {
  const auto isRead = [&](const Directive &directive) {
    for (const MacroDirective *history = unit.preprocessor().getLocalMacroDirectiveHistory(
             &unit.ast().Idents.get(directive.name));
         history; history = history->getPrevious())
      if (const auto at = positionOf(history->getLocation());
          at && at->file == 0 && arm.contains(at->offset))
        return true;
    return false;
  };
  return !unit.tokensIn(arm).empty() || llvm::any_of(main().wordsIn(arm), [&](const Word &word) {
    return unit.trace().callAt(word.offset);
  }) || llvm::any_of(main().directivesIn(arm), isRead);
}

} // namespace unspill

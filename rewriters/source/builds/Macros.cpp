#include "source/builds/Macros.h"

#include <clang/AST/TypeLoc.h>
#include <llvm/ADT/BitVector.h>
#include <llvm/Support/xxhash.h>

#include <mutex>

using namespace clang;

namespace unspill {
namespace {

template <class Item, class Offset>
ArrayRef<Item> itemsIn(const std::vector<Item> &items, Range range, Offset offsetOf) {
  const auto from = [&](unsigned offset) {
    return std::to_address(
        llvm::partition_point(items, [&](const Item &item) { return offsetOf(item) < offset; }));
  };
  return {from(range.begin), from(range.end)};
}

} // namespace

Macros::Macros(const Unit &unit)
    : unit(unit), main(unit.text().str(), unit.ast().getLangOpts(), /*keepWords=*/true) {}

const Directives &Macros::directivesOf(StringRef text, std::uint64_t hash) const {
  std::shared_ptr<const Directives> &directives = byHash[hash];
  if (!directives) {
    // Many programs, and every step, include the same headers.
    static std::mutex mutex;
    static std::unordered_map<std::uint64_t, std::shared_ptr<const Directives>> byContent;
    const std::scoped_lock lock(mutex);
    auto &shared = byContent[hash];
    if (!shared)
      shared = std::make_shared<Directives>(text, unit.ast().getLangOpts(), /*keepWords=*/false);
    directives = shared;
  }
  return *directives;
}

const Directives &Macros::directivesOf(FileID file) const {
  if (file == unit.sources().getMainFileID())
    return main;
  const Directives *&directives = byFile[file];
  if (!directives) {
    const StringRef text = unit.sources().getBufferData(file);
    const auto &inclusions = unit.parsed().inclusions;
    const auto known = llvm::find_if(inclusions, [&](const Parse::Inclusion &other) {
      return other.text.data() == text.data();
    });
    directives =
        &directivesOf(text, known == inclusions.end() ? llvm::xxh3_64bits(text) : known->hash);
  }
  return *directives;
}

Macros::Path Macros::pathTo(SourceLocation location) const {
  const SourceManager &sources = unit.sources();
  Path path;
  for (auto [file, offset] = sources.getDecomposedExpansionLoc(location); file.isValid();
       std::tie(file, offset) = sources.getDecomposedIncludedLoc(file)) {
    const OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
    if (!entry)
      break;
    const auto &prelude = unit.parsed().prelude;
    if (const auto link = prelude.find(entry->getName()); link != prelude.end()) {
      path.push_back({&main, link->second});
      break;
    }
    path.push_back({&directivesOf(file), offset});
  }
  return path;
}

void Macros::forEachDefinition(
    StringRef name, llvm::function_ref<void(const Path &, const Directive &)> visit) const {
  const auto &inclusions = unit.parsed().inclusions;
  const auto fileAt = [&](int index) {
    return index == Parse::Inclusion::InText
               ? &main
               : &directivesOf(inclusions[index].text, inclusions[index].hash);
  };
  for (int index = Parse::Inclusion::InText; index < std::ssize(inclusions); ++index) {
    const Directives *file = fileAt(index);
    const auto found = file->definitions.find(name);
    if (found == file->definitions.end())
      continue;
    Path path{{file, 0}};
    for (int at = index; at >= 0 && inclusions[at].includer != Parse::Inclusion::InOptions;
         at = inclusions[at].includer)
      path.push_back({fileAt(inclusions[at].includer), inclusions[at].offset});
    for (const unsigned definition : found->second) {
      path.front().offset = file->all[definition].range.begin;
      visit(path, file->all[definition]);
    }
  }
}

bool Macros::isConditional(const Path &definition, SourceLocation use) const {
  const auto [useFile, useOffset] = unit.sources().getDecomposedExpansionLoc(use);
  const Directives *around = useFile.isValid() ? &directivesOf(useFile) : nullptr;
  // What the build options include is as configurable as they are.
  if (definition.empty() || definition.back().file != &main)
    return true;
  if (llvm::any_of(unit.parsed().varying, [&](Range piece) {
        return piece.contains(unit.text().origin(definition.back().offset));
      }))
    return true;
  for (const auto [file, offset] : definition) {
    const Range *branch = file->branchAround(offset);
    if (file == around)
      return branch && !branch->contains(useOffset);
    if (branch)
      return true;
  }
  return false;
}

bool Macros::isConditional(SourceLocation definition, SourceLocation use) const {
  return definition.isValid() && !unit.sources().isInSystemHeader(definition) &&
         isConditional(pathTo(definition), use);
}

const MacroInfo *Macros::definitionAt(const IdentifierInfo *macro, SourceLocation location) const {
  // The offsets of the #includes from the text down; none for what comes before the text.
  const auto orderOf = [&](SourceLocation at) {
    SmallVector<unsigned, 4> offsets;
    if (at.isValid() && !unit.sources().isInSystemHeader(at))
      if (const Path path = pathTo(at); !path.empty() && path.back().file == &main)
        for (const Position &position : llvm::reverse(path))
          offsets.push_back(position.offset);
    return offsets;
  };
  for (const MacroDirective *directive = unit.preprocessor().getLocalMacroDirectiveHistory(macro);
       directive; directive = directive->getPrevious())
    if (orderOf(directive->getLocation()) <= orderOf(location))
      return isa<DefMacroDirective>(directive) ? directive->getMacroInfo() : nullptr;
  return nullptr;
}

bool Macros::isConfigurable(const IdentifierInfo *macro, SourceLocation use) const {
  const SourceManager &sources = unit.sources();
  const MacroDirective *history = unit.preprocessor().getLocalMacroDirectiveHistory(macro);
  if (!history)
    return false;
  const auto [file, offset] = sources.getDecomposedExpansionLoc(use);
  const Directives &around = directivesOf(file);
  const Range *branch = around.branchAround(offset);
  const auto [cached, isNew] = configurable.try_emplace(
      {macro, branch ? static_cast<const void *>(branch) : &around}, false);
  if (!isNew)
    return cached->second;
  bool result = false;
  for (; history; history = history->getPrevious()) {
    const SourceLocation at = history->getLocation();
    result |= at.isInvalid() || sources.isWrittenInCommandLineFile(at) ||
              sources.isWrittenInBuiltinFile(at);
  }
  forEachDefinition(macro->getName(), [&](const Path &path, const Directive &) {
    result |= isConditional(path, use);
  });
  return cached->second = result;
}

std::optional<Macros::Expansion> Macros::configurableMacroAt(SourceLocation location,
                                                             SourceLocation last) const {
  if (location.isFileID())
    return std::nullopt;
  const SourceManager &sources = unit.sources();
  const LangOptions &language = unit.ast().getLangOpts();
  const SourceLocation use = sources.getExpansionLoc(location);
  // A pasted token does not say what it was made of.
  if (sources.isWrittenInScratchSpace(sources.getSpellingLoc(location)) && unit.isInText(use))
    if (const MacroCall *call = unit.trace().callAt(unit.offset(use)))
      for (const IdentifierInfo *macro : call->reaches)
        if (isConfigurable(macro, use))
          return Expansion{macro, false};

  const auto macroOf = [&](SourceLocation inBody) {
    const SourceLocation name = sources.getImmediateExpansionRange(inBody).getBegin();
    SmallString<32> buffer;
    return &unit.ast().Idents.get(
        Lexer::getSpelling(sources.getSpellingLoc(name), buffer, sources, language));
  };
  const auto outOfArguments = [&](SourceLocation at) {
    while (at.isValid() && sources.isMacroArgExpansion(at))
      at = sources.getImmediateSpellingLoc(at);
    return at;
  };
  // `last` moves outwards in step with `location` once both are in the same expansion.
  const auto endsExpansion = [&](SourceLocation inBody) {
    for (SourceLocation at = outOfArguments(last), outer; at.isMacroID();
         at = outOfArguments(outer)) {
      const unsigned length =
          Lexer::MeasureTokenLength(sources.getSpellingLoc(at), sources, language);
      if (!sources.isAtEndOfImmediateMacroExpansion(at.getLocWithOffset(length), &outer))
        return false;
      if (sources.getFileID(at) == sources.getFileID(inBody))
        return true;
    }
    return false;
  };

  std::optional<Expansion> outermost;
  bool starts = true;
  for (SourceLocation at = outOfArguments(location); at.isMacroID();
       at = outOfArguments(sources.getImmediateExpansionRange(at).getBegin())) {
    starts &= sources.isAtStartOfImmediateMacroExpansion(at);
    const CharSourceRange call = sources.getImmediateExpansionRange(at);
    if (const IdentifierInfo *macro = macroOf(at); isConfigurable(macro, use))
      outermost = {macro, starts && call.getBegin() == call.getEnd() && endsExpansion(at)};
  }
  return outermost;
}

bool Macros::isConfigurable(TypeLoc type) const {
  while (!type.getAs<PointerTypeLoc>() && type.getNextTypeLoc())
    type = type.getNextTypeLoc();
  if (const auto pointer = type.getAs<PointerTypeLoc>())
    return isConfigurable(pointer.getPointeeLoc());
  const SourceLocation use = type.getBeginLoc();
  if (use.isInvalid())
    return false;
  if (configurableMacroAt(use) || configurableMacroAt(type.getEndLoc()))
    return true;
  if (const auto *alias = type.getType()->getAs<TypedefType>()) {
    const TypedefNameDecl *decl = alias->getDecl();
    if (decl->isImplicit() || unit.sources().isInSystemHeader(decl->getLocation()))
      return false;
    return isConditional(decl->getLocation(), use) ||
           isConfigurable(decl->getTypeSourceInfo()->getTypeLoc());
  }
  const RecordDecl *record = type.getType()->getAsRecordDecl();
  if (!record || !record->isCompleteDefinition())
    return false;
  return isConditional(record->getLocation(), use) || hasDirectives(record->getSourceRange()) ||
         llvm::any_of(record->fields(), [&](const FieldDecl *field) {
           return !field->getType()->isPointerType() && hasConfigurableType(field);
         });
}

bool Macros::hasConfigurableType(const DeclaratorDecl *variable) const {
  return variable->getTypeSourceInfo() &&
         isConfigurable(variable->getTypeSourceInfo()->getTypeLoc());
}

bool Macros::mayMention(StringRef word, bool hidden, SourceLocation use,
                        const llvm::StringSet<> &names, llvm::StringSet<> &seen) const {
  if (hidden && names.contains(word))
    return true;
  if (!seen.insert((hidden ? "#" : "") + word.str()).second)
    return false;
  bool found = false;
  forEachDefinition(word, [&](const Path &, const Directive &directive) {
    const bool varies = hidden || isConfigurable(&unit.ast().Idents.get(word), use);
    found = found || (hidden && directive.pastes) ||
            llvm::any_of(directive.mentions, [&](const std::string &inner) {
              return mayMention(inner, varies, use, names, seen);
            });
  });
  return found;
}

ArrayRef<Word> Macros::unseenWordsIn(Range range) const {
  if (!unseen) {
    llvm::BitVector seen(unit.text().size() + 1);
    for (const ExpandedToken &token : unit.trace().tokens)
      seen.set(token.offset);
    for (const MacroCall &call : unit.trace().calls)
      seen.reset(call.range.begin);
    // What a directive says is not code.
    for (const Directive &directive : main.all)
      seen.set(directive.range.begin, directive.range.end);
    llvm::copy_if(main.words, std::back_inserter(unseen.emplace()),
                  [&](const Word &word) { return !seen[word.offset]; });
  }
  return itemsIn(*unseen, range, [](const Word &word) { return word.offset; });
}

bool Macros::mayHideUseOf(Range range, StringRef name) const {
  return !unseenWordsIn(range).empty() && checkNoHiddenUse(range, {name});
}

bool Macros::hasDirectives(SourceRange range) const {
  const auto [file, begin] = unit.sources().getDecomposedExpansionLoc(range.getBegin());
  const auto startOf = [](const Directive &directive) { return directive.range.begin; };
  return llvm::any_of(
      itemsIn(directivesOf(file).all, {begin, std::max(begin, unit.offset(range.getEnd()))},
              startOf),
      [](const Directive &directive) { return directive.kind != Directive::Other; });
}

Outcome Macros::checkSameControlFlow(Range range) const {
  const auto startOf = [](const Range &branch) { return branch.begin; };
  for (const Range &branch : itemsIn(main.branches, range, startOf)) {
    const StringRef text = unit.text().str();
    Lexer lexer(SourceLocation(), unit.ast().getLangOpts(), text.begin(),
                text.begin() + branch.begin, text.end());
    int depth = 0;
    bool controls = false;
    bool isWhole = true;
    bool inDirective = false;
    Token token;
    for (bool first = true;
         !lexer.LexFromRawLexer(token) && lexer.getCurrentBufferOffset() <= branch.end;) {
      if (token.isAtStartOfLine())
        inDirective = token.is(tok::hash);
      if (inDirective)
        continue;
      const StringRef word = token.is(tok::raw_identifier) ? token.getRawIdentifier() : "";
      depth += token.is(tok::l_brace) - token.is(tok::r_brace);
      if (depth < 0 || (std::exchange(first, false) && word == "else"))
        break;
      controls |= llvm::is_contained({"if", "else", "for", "while", "do", "switch"}, word);
      isWhole = token.isOneOf(tok::semi, tok::r_brace);
    }
    if (depth != 0 || (controls && !isWhole) || lexer.getCurrentBufferOffset() <= branch.end)
      return Refusal{unit.text().origin(branch.begin - 1),
                     "this conditional holds only a part of a loop or a branch",
                     "make it hold whole statements"};
  }
  return std::nullopt;
}

Outcome Macros::checkNoHiddenUse(Range range, const llvm::StringSet<> &names) const {
  const SourceLocation start = unit.sources().getLocForStartOfFile(unit.sources().getMainFileID());
  llvm::StringSet<> seen;
  for (const Word &word : unseenWordsIn(range)) {
    const bool isCall = unit.trace().callAt(word.offset);
    const auto around = unit.trace().callsAround({word.offset, word.offset + 1});
    const bool isPasted = !isCall && !around.empty() && around.front()->pastes;
    if ((!isPasted || names.contains(word.text)) &&
        mayMention(word.text, !isCall, start.getLocWithOffset(word.offset), names, seen))
      return Refusal{unit.text().origin(word.offset),
                     "'" + word.text.str() + "' matters here in builds with other options",
                     "turn the #if around it, or in its definition, into an ordinary if"};
  }
  for (const Directive &directive : directivesIn(range))
    if (directive.kind == Directive::Include)
      return Refusal{unit.text().origin(directive.range.begin), "a file is included here"};
  return std::nullopt;
}

Outcome Macros::checkMovable(Range range) const {
  std::vector<const Directive *> open;
  const auto refuse = [&](const Directive &directive, const char *reason) {
    return Refusal{unit.text().origin(directive.range.begin), reason,
                   "move the directive out of the statement"};
  };
  for (const Directive &directive : directivesIn(range)) {
    if (directive.kind == Directive::If)
      open.push_back(&directive);
    else if (directive.kind == Directive::EndIf && !open.empty())
      open.pop_back();
    else if (directive.kind == Directive::EndIf ||
             (directive.kind == Directive::Else && open.empty()))
      return refuse(directive, "this conditional starts outside the code that would change");
    else if (directive.kind == Directive::Other
                 ? directive.name == "OPENCL" || directive.name == "STDC"
                 : directive.kind != Directive::Else)
      return refuse(directive, "this directive changes what the code around it means");
  }
  if (!open.empty())
    return refuse(*open.back(), "this conditional ends outside the code that would change");
  return std::nullopt;
}

Outcome Macros::checkUnconditional(Range range) const {
  for (const Directive &directive : directivesIn(range))
    if (directive.kind == Directive::If)
      return Refusal{unit.text().origin(directive.range.begin),
                     "other build options give other code here",
                     "turn the #if into an ordinary if"};
  return checkMovable(range);
}

bool Macros::isConditionalWithin(unsigned inner, Range outer) const {
  const Range *branch = main.branchAround(inner);
  return branch && branch->begin > outer.begin;
}

ArrayRef<Directive> Macros::directivesIn(Range range) const {
  return itemsIn(main.all, range, [](const Directive &directive) { return directive.range.begin; });
}

ArrayRef<Word> Macros::wordsIn(Range range) const {
  return itemsIn(main.words, range, [](const Word &word) { return word.offset; });
}

unsigned Macros::firstTokenFrom(unsigned offset) const {
  const StringRef text = unit.text().str();
  Lexer lexer(SourceLocation(), unit.ast().getLangOpts(), text.begin(), text.begin() + offset,
              text.end());
  Token token;
  lexer.LexFromRawLexer(token);
  return lexer.getCurrentBufferOffset() - token.getLength();
}

bool Macros::isMentionedByAMacro(StringRef name) const { return main.mentioned.contains(name); }

} // namespace unspill

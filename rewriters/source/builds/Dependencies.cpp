#include "source/builds/Dependencies.h"

#include "source/builds/Chunks.h"
#include "source/builds/Options.h"

#include <mutex>

using namespace clang;

namespace unspill {
namespace {

const Chunks &chunksOfHeader(const Macros::File &header, const LangOptions &language) {
  static std::mutex mutex;
  static std::unordered_map<std::uint64_t, Chunks> byContent;
  const std::scoped_lock lock(mutex);
  return byContent.try_emplace(header.hash, header.text, language).first->second;
}

class Collector {
public:
  Collector(const Unit &unit, const FunctionDecl &function)
      : unit(unit), macros(unit.macros()), extent(unit.extent(function.getSourceRange())),
        own(unit.text().str(), unit.ast().getLangOpts()) {}

  void addWord(StringRef word) {
    if (const auto [entry, isNew] = found.words.insert(word); isNew)
      pending.push_back(entry->getKey());
  }
  void addChunksIn(int file, Range range);
  Dependencies finish();

private:
  const Chunks &chunksOf(int file) const {
    return file == 0 ? own : chunksOfHeader(macros.files()[file], unit.ast().getLangOpts());
  }
  void addChunk(int file, unsigned index);
  void addConditional(int file, const Conditional &conditional);
  void addConditionalsOver(Macros::Position position);
  void addTested(StringRef macro);
  void follow(StringRef word);
  void addWhatCouldMeanAnything();
  /// Adds the declarations that only pasted names lead to. Returns whether there were any.
  bool addReferenced();

  const Unit &unit;
  const Macros &macros;
  const Range extent;
  const Chunks own;
  Dependencies found;
  std::vector<StringRef> pending;
  llvm::StringSet<> tested;
  llvm::DenseSet<std::pair<int, unsigned>> chunks;
};

void Collector::addConditional(int file, const Conditional &conditional) {
  // No other arm of such a one has the function.
  const bool holdsFunction = file == 0 && llvm::any_of(conditional.arms, [&](const auto &arm) {
                               return arm.second.contains(extent);
                             });
  if (holdsFunction || !found.conditionals.insert({file, &conditional}))
    return;
  for (const auto &[test, arm] : conditional.arms)
    for (const std::string &macro : macros.files()[file].directives->all[test].mentions)
      addTested(macro);
}

void Collector::addConditionalsOver(Macros::Position position) {
  for (const auto &[file, conditional] : macros.conditionalsOver(position))
    addConditional(file, *conditional);
}

void Collector::addTested(StringRef macro) {
  if (tested.insert(macro).second)
    macros.forEachDefinition(macro, [&](Macros::Position position, const Directive &definition) {
      addConditionalsOver(position);
      for (const std::string &inner : definition.mentions)
        addTested(inner);
    });
}

void Collector::addChunk(int file, unsigned index) {
  if (!chunks.insert({file, index}).second)
    return;
  const Chunk &chunk = chunksOf(file).all[index];
  for (const std::string &word : chunk.words)
    addWord(word);
  addConditionalsOver({file, chunk.range.begin});
  addConditionalsOver({file, chunk.range.end - 1});
  const Directives &directives = *macros.files()[file].directives;
  for (const Directive &directive : directives.directivesIn(chunk.range)) {
    if (directive.isConditional())
      addConditionalsOver({file, directive.range.begin + 1});
    // The included text is a part of this declaration.
    for (const auto [header, included] : llvm::enumerate(macros.files()))
      if (directive.kind == Directive::Include && included.includer == file &&
          directive.range.contains(included.includedAt))
        addChunksIn(header, {0, static_cast<unsigned>(included.text.size())});
  }
}

void Collector::addChunksIn(int file, Range range) {
  const Chunks &all = chunksOf(file);
  for (unsigned index = all.indexAt(range.begin);
       index < all.all.size() && all.all[index].range.begin < range.end; ++index)
    addChunk(file, index);
}

void Collector::follow(StringRef word) {
  // An integer is opaque, so it does not matter which one is chosen.
  const bool isOpaque = unit.options().values.contains(word);
  macros.forEachDefinition(word, [&](Macros::Position position, const Directive &definition) {
    for (const std::string &inner : definition.mentions)
      addWord(inner);
    if (isOpaque && definition.isNumber)
      return;
    const bool isDefault = macros.isDefault(position, definition);
    for (const auto &[file, conditional] : macros.conditionalsOver(position))
      if (!isDefault || macros.files()[file].directives->all[conditional->arms[0].first].mentions !=
                            std::vector{definition.name})
        addConditional(file, *conditional);
  });
  for (const int file : llvm::seq<int>(macros.files().size()))
    for (const unsigned index : chunksOf(file).declaring.lookup(word))
      addChunk(file, index);
}

void Collector::addWhatCouldMeanAnything() {
  for (const auto [index, file] : llvm::enumerate(macros.files())) {
    const int number = index;
    for (const Directive &directive : file.directives->all) {
      const auto isIncludedHere = [&](const Macros::File &header) {
        return header.includer == number && directive.range.contains(header.includedAt);
      };
      if ((directive.kind == Directive::Other && directive.name != "once") ||
          (directive.kind == Directive::Include && llvm::none_of(macros.files(), isIncludedHere)))
        addConditionalsOver({number, directive.range.begin});
    }
    for (const Chunk &chunk : chunksOf(number).all)
      if (chunk.mayDeclareAnything)
        addConditionalsOver({number, chunk.range.begin});
  }
}

bool Collector::addReferenced() {
  const size_t before = found.words.size() + chunks.size();
  for (const Decl *decl : unit.options().reached) {
    const auto position = macros.positionOf(decl->getLocation());
    const auto *named = dyn_cast<NamedDecl>(decl);
    const bool isNamed = named && named->getIdentifier() && found.words.contains(named->getName());
    if ((!isNamed &&
         !chunks.contains({position->file, chunksOf(position->file).indexAt(position->offset)})) ||
        !found.declarations.insert(decl).second)
      continue;
    addChunksIn(position->file, {position->offset, position->offset + 1});
    forEach<DeclRefExpr>(decl->getBody(),
                         [&](const DeclRefExpr *name) { addWord(identifierOf(name->getDecl())); });
  }
  return found.words.size() + chunks.size() > before;
}

Dependencies Collector::finish() {
  addWhatCouldMeanAnything();
  do {
    while (!pending.empty()) {
      const StringRef word = pending.back();
      pending.pop_back();
      follow(word);
    }
  } while (addReferenced());
  return std::move(found);
}

} // namespace

Dependencies dependenciesOf(const Unit &unit, const FunctionDecl &function, ArrayRef<Word> added) {
  Collector collector(unit, function);
  collector.addChunksIn(0, unit.extent(function.getSourceRange()));
  for (const Word &word : added)
    collector.addWord(word.text);
  return collector.finish();
}

} // namespace unspill

// Decides which programs there are, and in which one each file is edited.
//
// A file that only one program holds is edited there. A file that several hold or include is
// edited in a program of its own, in which whatever could differ between them counts as
// configurable; to all of those it is context.
#include "unspill/Programs.h"

#include "engine/CompileCommands.h"
#include "engine/ProgramEntries.h"
#include "engine/Scan.h"
#include "language/HostOptions.h"
#include "language/cuda/Toolkit.h"
#include "source/parse/Directives.h"

#include <llvm/Support/MemoryBuffer.h>

#include <deque>
#include <filesystem>
#include <llvm/ADT/SetVector.h>

namespace unspill {
namespace {

namespace fs = std::filesystem;

struct Recipe;

struct File {
  /// The first name by which it was reached.
  std::string path;
  enum { Context, Candidate, Input } role = Context;
  /// Its place among the inputs.
  size_t order = 0;
  bool isRead = false;
  /// Empty if it cannot be read.
  std::optional<std::vector<Piece>> pieces;
  /// Whether another file includes it, and if so the first program that does, and how.
  bool isIncluded = false;
  const Recipe *firstProgram = nullptr;
  File *includer = nullptr;
  Range includeLine;
  /// The #include lines that name it: the file and the offset of each.
  std::set<std::pair<const File *, unsigned>> includeLines;
  std::set<const File *> includes;

  /// Its #define lines.
  const std::vector<std::string> &definitions() const {
    if (knownDefinitions)
      return *knownDefinitions;
    knownDefinitions.emplace();
    for (const Piece &piece : pieces.value_or(std::vector<Piece>()))
      llvm::append_range(*knownDefinitions, defineLinesOf(piece.text));
    return *knownDefinitions;
  }
  mutable std::optional<std::vector<std::string>> knownDefinitions;
};

/// A file or one raw string of it, or text from the rules file.
struct Part {
  File *file = nullptr;
  unsigned string = 0;
  bool isGenerated = false;
  std::string text;

  bool operator==(const Part &) const = default;
  bool overlaps(const Part &other) const {
    return file && file == other.file && (string == other.string || !string || !other.string);
  }
};

struct Recipe {
  std::vector<Part> parts;
  /// The first parts are a prefix, which is edited elsewhere.
  size_t prefixSize = 0;
  /// Its builds and other facts; no pieces.
  Program program;
  bool isDescribed = false;
  bool prefixVaries = false;
};

Piece context(Piece piece, bool varies) {
  piece.editable = false;
  piece.varies |= varies;
  return piece;
}

Directives directivesOf(const std::string &text) {
  clang::LangOptions language;
  language.LineComment = true;
  return {text, language, /*keepWords=*/false};
}

/// An #endif for each conditional that `text` closes and does not open.
std::string unmatchedEndIfs(const std::string &text) {
  std::string lines = "\n";
  unsigned depth = 0;
  for (const Directive &directive : directivesOf(text).all)
    if (directive.kind == Directive::If)
      ++depth;
    else if (directive.kind == Directive::EndIf && depth > 0)
      --depth;
    else if (directive.kind == Directive::EndIf)
      lines += "#endif\n";
  return lines;
}

/// Whether the #include that brings the file in, or one that leads to it, is under an #if.
bool mayBeSkipped(const File &file) {
  return file.includer &&
         (directivesOf(file.includer->pieces->front().text).branchAround(file.includeLine.begin) ||
          mayBeSkipped(*file.includer));
}

class Assembler {
public:
  Assembler(const Inputs &inputs, const Rules &rules);
  Programs assemble() &&;

private:
  File &fileAt(const std::string &path);
  const std::optional<std::vector<Piece>> &piecesIn(File &file);
  Part partFor(const Source &source);
  /// Adds the part's pieces, and a newline if they do not end in one.
  void append(std::vector<Piece> &pieces, const Part &part, bool editable, bool varies);

  SourceLanguage languageOf(const Part &part);
  bool isInOneProgram(const File &header) const;
  void describe(Recipe &recipe, llvm::ArrayRef<const ProgramEntry *> described);
  void add(Recipe recipe);
  void addRecipesOf(File &file);
  bool holdsKernels(File &file);
  std::vector<std::pair<Range, File *>> includedBy(File &file, const Recipe &recipe);
  void followIncludes(File &file, const Recipe &recipe);
  std::vector<Piece> amidIncluder(File &header);
  std::string macrosAround(const File &shared) const;
  void emit(const Recipe &recipe);
  void emitShared(const Recipe &recipe, size_t index, bool headVaries);
  void emit(Program program);

  const Inputs &inputs;
  std::vector<ProgramEntry> entries;
  CompileCommands commands;
  std::map<std::string, File> files;
  std::map<std::string, File *> byName;
  std::vector<File *> ordered;
  std::deque<Recipe> recipes;
  /// The recipes that hold each file, other than in their prefix.
  std::map<const File *, std::vector<Recipe *>> holders;
  Programs result;
};

Assembler::Assembler(const Inputs &inputs, const Rules &rules)
    : inputs(inputs), entries(readProgramEntries(rules)) {
  for (const std::string &path : llvm::concat<const std::string>(inputs.files, inputs.candidates))
    if (File &file = fileAt(path); file.role == File::Context) {
      file.role = ordered.size() < inputs.files.size() ? File::Input : File::Candidate;
      file.order = ordered.size();
      ordered.push_back(&file);
    }
}

File &Assembler::fileAt(const std::string &path) {
  File *&file = byName[path];
  if (!file) {
    std::error_code error;
    const fs::path real = fs::weakly_canonical(fs::absolute(path), error);
    file = &files.try_emplace(error ? path : real.native(), path).first->second;
  }
  return *file;
}

std::optional<std::string> readFromDisk(const std::string &path) {
  if (!llvm::sys::fs::is_regular_file(path))
    return std::nullopt;
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  return buffer ? std::optional((*buffer)->getBuffer().str()) : std::nullopt;
}

const std::optional<std::vector<Piece>> &Assembler::piecesIn(File &file) {
  if (!std::exchange(file.isRead, true))
    if (const auto bytes = inputs.read ? inputs.read(file.path) : readFromDisk(file.path))
      file.pieces = piecesOf(file.path, *bytes);
  return file.pieces;
}

Part Assembler::partFor(const Source &source) {
  if (source.path.empty())
    return {.isGenerated = true, .text = source.value->asString()};
  File &file = fileAt(source.path);
  if (!piecesIn(file))
    source.value->fail("cannot read '" + source.path + "'");
  const bool hasStrings = !file.pieces->empty() && !file.pieces->front().terminator.empty();
  if (file.pieces->empty() || source.string > (hasStrings ? file.pieces->size() : 0))
    source.value->fail(llvm::formatv("'{0}' has no raw string number {1}", source.path,
                                     std::max(source.string, 1U)));
  return {&file, source.string, source.isGenerated};
}

void Assembler::append(std::vector<Piece> &pieces, const Part &part, bool editable, bool varies) {
  if (!pieces.empty() && !pieces.back().text.ends_with('\n'))
    pieces.push_back(context({pieces.back().path, "\n"}, false));
  if (!part.file)
    return pieces.push_back(context({"<text>", part.text}, true));
  llvm::ArrayRef<Piece> all = *part.file->pieces;
  for (const Piece &piece : part.string ? all.slice(part.string - 1, 1) : all)
    pieces.push_back(editable ? piece : context(piece, varies || part.isGenerated));
}

SourceLanguage Assembler::languageOf(const Part &part) {
  if (!part.file || (isKernelFile(part.file->path) && !isCudaFile(part.file->path)))
    return SourceLanguage::OpenCL;
  const File &file = *part.file;
  const Piece &piece = (*file.pieces)[part.string ? part.string - 1 : 0];
  if (file.firstProgram && piece.terminator.empty())
    return file.firstProgram->program.language;
  if (!isCudaFile(file.path) && !hasCudaCode(piece.text))
    return SourceLanguage::OpenCL;
  const auto asked =
      inputs.options.empty() ? commands.languageOf(file.path) : languageAskedFor(inputs.options);
  return asked.value_or(dialectOf(file.path, piece.text));
}

/// Whether one line of the run leads to the header, from a file that is no header itself.
bool Assembler::isInOneProgram(const File &header) const {
  return header.includeLines.size() == 1 &&
         (header.includer->isIncluded ? isInOneProgram(*header.includer)
                                      : !header.firstProgram->program.isShared);
}

void Assembler::describe(Recipe &recipe, llvm::ArrayRef<const ProgramEntry *> described) {
  Program &program = recipe.program;
  BuildOptions common;
  program.builds.clear();
  program.language = languageOf(recipe.parts.back());
  for (const ProgramEntry *entry : described) {
    llvm::append_range(common, entry->options);
    llvm::append_range(program.builds, entry->builds);
    program.dropsIncludes |= entry->dropsIncludes;
    for (const auto &[kernel, size] : entry->workGroupSizes)
      program.workGroupSizes[kernel] = size;
  }
  // The commands for a C++ file say nothing about the kernels in it.
  const File *last = recipe.parts.back().file;
  if (program.builds.empty() && common.empty() && inputs.options.empty() && last &&
      (isKernelFile(last->path) || last->pieces->front().terminator.empty()))
    program.builds = commands.buildsOf(last->path, program.language);
  recipe.isDescribed = !described.empty() || !program.builds.empty();
  if (program.builds.empty())
    program.builds = {{}};
  for (BuildOptions &build : program.builds) {
    build.insert(build.begin(), common.begin(), common.end());
    llvm::append_range(build, inputs.options);
  }
}

void Assembler::add(Recipe recipe) {
  for (Recipe *other : holders[recipe.parts.back().file]) {
    Program &known = other->program;
    if (other->parts != recipe.parts || known.dropsIncludes != recipe.program.dropsIncludes)
      continue;
    for (const BuildOptions &build : recipe.program.builds)
      if (recipe.isDescribed && !llvm::is_contained(known.builds, build))
        known.builds.push_back(build);
    known.workGroupSizes.merge(recipe.program.workGroupSizes);
    known.isShared |= recipe.program.isShared;
    return;
  }
  Recipe &added = recipes.emplace_back(std::move(recipe));
  for (const Part &part : llvm::drop_begin(added.parts, added.prefixSize))
    holders[part.file].push_back(&added);
}

bool Assembler::holdsKernels(File &file) {
  // Most C++ files of a repository have none, and are not worth keeping in memory.
  if (const auto bytes = readFromDisk(file.path);
      !bytes ||
      !(llvm::StringRef(*bytes).contains("R\"") ||
        llvm::StringRef(*bytes).contains("__global__")) ||
      !piecesIn(file))
    return false;
  // A header that nothing includes may be for any language.
  const bool isSource =
      !llvm::StringRef(fs::path(file.path).extension().native()).starts_with(".h");
  return llvm::any_of(*file.pieces, [&](const Piece &piece) {
    return piece.terminator.empty() ? isSource && hasCudaCode(piece.text)
                                    : declaresKernel(piece.text);
  });
}

void Assembler::addRecipesOf(File &file) {
  Recipe recipe;
  std::vector<const ProgramEntry *> described;
  unsigned timesPrefix = 0;
  bool isNamed = false;
  for (const ProgramEntry &entry : entries) {
    const auto self = llvm::find_if(entry.prefix, [&](const Source &source) {
      return !source.path.empty() && !source.isGenerated && &fileAt(source.path) == &file;
    });
    if (self == entry.prefix.end() && !entry.matches(file.path))
      continue;
    timesPrefix += self != entry.prefix.end();
    isNamed |= entry.names(file.path);
    described.push_back(&entry);
    for (const Source &source : llvm::make_range(entry.prefix.begin(), self))
      if (const Part part = partFor(source); !llvm::is_contained(recipe.parts, part))
        recipe.parts.push_back(part);
  }
  const bool isListed = !holders[&file].empty();
  if (file.role == File::Candidate && !timesPrefix && !isNamed && !file.isIncluded &&
      !holdsKernels(file))
    return;
  if (!piecesIn(file))
    return result.errors.push_back({{file.path}, "cannot read the file"});
  recipe.prefixSize = recipe.parts.size();
  recipe.prefixVaries = timesPrefix > 1;
  const std::string extension = fs::path(file.path).extension();
  recipe.program.isShared = timesPrefix > 0 ||
                            llvm::is_contained({".h", ".clh", ".inc", ".cuh"}, extension) ||
                            (extension.starts_with(".h") && extension != ".hip" &&
                             !file.pieces->empty() && file.pieces->front().terminator.empty());

  // Each kernel string of a host is a program, unless the rules say how they go together.
  std::vector<unsigned> strings;
  for (const auto [index, piece] : llvm::enumerate(*file.pieces))
    if (piece.terminator.empty() || isKernelFile(file.path))
      strings = {0};
    else if (declaresKernel(piece.text))
      strings.push_back(index + 1);
  if (strings.empty() && !isListed && file.role == File::Input)
    result.errors.push_back({{file.path}, "no raw string literal in this file holds a kernel"});
  for (const unsigned string : strings) {
    Recipe own = recipe;
    own.parts.push_back({&file, string});
    const auto others = llvm::make_filter_range(holders[&file], [&](const Recipe *other) {
      return llvm::any_of(other->parts,
                          [&](const Part &p) { return p.overlaps(own.parts.back()); });
    });
    if (!others.empty() && !timesPrefix && !isNamed &&
        llvm::none_of(others, [&](const Recipe *other) { return other->parts == own.parts; }))
      continue;
    describe(own, described);
    add(std::move(own));
  }
}

std::vector<std::pair<Range, File *>> Assembler::includedBy(File &file, const Recipe &recipe) {
  std::vector<std::pair<Range, File *>> included;
  if (!piecesIn(file) || file.pieces->size() != 1 || recipe.program.dropsIncludes)
    return included;
  for (const IncludeLine &line : includeLinesOf(file.pieces->front().text))
    for (const BuildOptions &build : recipe.program.builds) {
      std::vector<std::string> directories =
          HostOptions(recipe.program.language == SourceLanguage::OpenCL ? build
                                                                        : plainCudaOptions(build))
              .includeDirectories;
      directories.insert(directories.begin(), fs::path(file.path).parent_path());
      const auto resolve = [&]() -> File * {
        for (const std::string &name : line.names)
          for (const std::string &directory : directories)
            if (const std::string path = fs::path(directory) / name;
                llvm::sys::fs::is_regular_file(path))
              return &fileAt(path);
        return nullptr;
      };
      if (File *header = resolve(); header && header->role != File::Context && header != &file &&
                                    !llvm::is_contained(included, std::pair(line.range, header)))
        included.emplace_back(line.range, header);
    }
  return included;
}

void Assembler::followIncludes(File &file, const Recipe &recipe) {
  for (const auto [line, header] : includedBy(file, recipe)) {
    header->isIncluded = true;
    file.includes.insert(header);
    header->includeLines.emplace(&file, line.begin);
    const auto leadsHere = [&] {
      const File *above = &file;
      while (above && above != header)
        above = above->includer;
      return above != nullptr;
    };
    // A header is written out where a program first comes to it, so a whole program is best.
    const auto isHeader = [](const Recipe &r) {
      return r.program.isShared || (r.parts.back().file && r.parts.back().file->isIncluded);
    };
    if (leadsHere() || (header->includer && (!isHeader(*header->firstProgram) || isHeader(recipe))))
      continue;
    header->includer = &file;
    header->includeLine = line;
    header->firstProgram = &recipe;
    followIncludes(*header, recipe);
  }
}

std::vector<Piece> Assembler::amidIncluder(File &header) {
  std::vector<Piece> pieces = *header.pieces;
  const auto &parts = header.firstProgram->parts;
  File *file = &header;
  size_t levels = 0;
  const auto partOf = [&] { return std::ranges::find(parts, file, &Part::file); };
  for (; file->includer && partOf() == parts.end(); file = file->includer) {
    const Piece whole = context(file->includer->pieces->front(), true);
    Piece before = whole;
    before.text.resize(file->includeLine.begin);
    // The line that had the #include ends the header's last line.
    Piece after = whole;
    after.text.erase(0, file->includeLine.end);
    after.offset += file->includeLine.end;
    after.line += llvm::StringRef(whole.text).take_front(file->includeLine.end).count('\n');
    pieces.insert(pieces.begin(), std::move(before));
    pieces.push_back(std::move(after));
    ++levels;
  }
  // A build that skips the header here may include it further on, where it is empty. The code that
  // follows would miss it, so of that code only the closing #endif lines are kept.
  const bool isInFunction =
      llvm::any_of(llvm::ArrayRef(pieces).take_front(levels), [](const Piece &before) {
        return llvm::count(before.text, '{') > llvm::count(before.text, '}');
      });
  // So would the code after a second #include of a header that serves as a template.
  const bool isRepeated =
      llvm::count(llvm::make_first_range(header.includeLines), header.includer) > 1;
  if ((isRepeated || (mayBeSkipped(header) && header.includeLines.size() > 1)) && !isInFunction)
    for (Piece &after : llvm::MutableArrayRef(pieces).take_back(levels))
      after.text = unmatchedEndIfs(after.text);
  std::vector<Piece> all;
  for (const Part &part : llvm::make_range(parts.begin(), partOf()))
    append(all, part, /*editable=*/false, /*varies=*/true);
  append(all, {.text = "\n"}, false, true);
  llvm::move(pieces, std::back_inserter(all));
  return all;
}

std::string Assembler::macrosAround(const File &shared) const {
  llvm::SetVector<const File *> around;
  around.insert(&shared);
  for (size_t next = 0; next < around.size(); ++next)
    around.insert_range(llvm::make_first_range(around[next]->includeLines));
  for (const Recipe &recipe : recipes)
    if (const auto self = std::ranges::find(recipe.parts, &shared, &Part::file);
        self != recipe.parts.end())
      for (const Part &part : llvm::make_range(recipe.parts.begin(), self))
        if (part.file)
          around.insert(part.file);
  for (size_t next = 1; next < around.size(); ++next)
    around.insert_range(around[next]->includes);

  std::set<std::string> lines;
  for (const File *file : llvm::drop_begin(around))
    lines.insert(file->definitions().begin(), file->definitions().end());
  return llvm::join(lines, "\n");
}

void Assembler::emit(Program program) {
  if (llvm::any_of(program.pieces, std::mem_fn(&Piece::editable)))
    result.programs.push_back(std::move(program));
}

void Assembler::emitShared(const Recipe &recipe, size_t index, bool headVaries) {
  File &file = *recipe.parts[index].file;
  if (file.isIncluded && !mayDefineFunction(file.pieces->front().text) &&
      !hasCudaCode(file.pieces->front().text))
    return;
  Program program = recipe.program;
  program.isShared = true;
  program.includersMacros = macrosAround(file);
  // Another program may launch a kernel of this name differently.
  if (holders[&file].size() > 1)
    std::erase_if(program.workGroupSizes, [&](const auto &size) {
      return llvm::any_of(holders[&file], [&](const Recipe *other) {
        return std::ranges::count(other->program.workGroupSizes, size) == 0;
      });
    });
  for (const auto [at, part] : llvm::enumerate(recipe.parts))
    append(program.pieces, part, at == index, at > index || headVaries);
  if (file.includer && recipe.parts.size() == 1) {
    if (!recipe.isDescribed)
      program.builds = file.firstProgram->program.builds;
    program.inIncluder = amidIncluder(file);
    // The launches and the instantiations of its kernels are in its includers.
    if (const SourceLanguage language = file.firstProgram->program.language;
        language != SourceLanguage::OpenCL) {
      if (!hasCudaCode(file.pieces->front().text))
        return;
      program.language = language;
      program.pieces = std::exchange(program.inIncluder, {});
      program.isShared = !isInOneProgram(file);
      for (Piece &piece : program.pieces)
        piece.varies &= program.isShared;
      program.includersMacros.resize(program.isShared ? program.includersMacros.size() : 0);
      return emit(std::move(program));
    }
    // Alone, it would be parsed also under the options of the builds that skip it.
    if (!recipe.isDescribed && program.builds.size() > 1 && mayBeSkipped(file))
      program.pieces = program.inIncluder;
  }
  emit(std::move(program));
}

void Assembler::emit(const Recipe &recipe) {
  Program program = recipe.program;
  for (const auto [index, part] : llvm::enumerate(recipe.parts)) {
    bool editable = index >= recipe.prefixSize && part.file && !part.isGenerated &&
                    part.file->role != File::Context;
    if (editable) {
      // Each way in which the part is reached: a recipe, and what comes before it there.
      std::vector<std::pair<const Recipe *, llvm::ArrayRef<Part>>> uses;
      for (const Recipe *other : holders[part.file])
        for (const auto [at, otherPart] : llvm::enumerate(other->parts))
          if (at >= other->prefixSize && otherPart.overlaps(part))
            uses.emplace_back(other, llvm::ArrayRef(other->parts).take_front(at));
      if (uses.size() > 1 || part.file->isIncluded || recipe.program.isShared) {
        editable = false;
        const auto differs = [&](const auto &use) { return use.second != uses[0].second; };
        if (uses[0].first == &recipe && uses[0].second.size() == index)
          emitShared(recipe, index,
                     recipe.prefixVaries || part.file->isIncluded || llvm::any_of(uses, differs));
      }
    }
    append(program.pieces, part, editable, /*varies=*/false);
  }
  emit(std::move(program));
}

Programs Assembler::assemble() && {
  for (const ProgramEntry &entry : entries)
    if (!entry.sources.empty()) {
      Recipe recipe;
      for (const Source &source : entry.sources)
        recipe.parts.push_back(partFor(source));
      describe(recipe, &entry);
      add(std::move(recipe));
    }
  for (File *file : ordered)
    if (file->role == File::Input)
      addRecipesOf(*file);
  if (ordered.size() > 1)
    for (const Recipe &recipe : recipes)
      for (const Part &part : llvm::drop_begin(recipe.parts, recipe.prefixSize))
        if (part.file)
          followIncludes(*part.file, recipe);
  for (File *file : ordered)
    if (file->role == File::Candidate)
      addRecipesOf(*file);

  for (const Recipe &recipe : recipes)
    emit(recipe);
  std::ranges::stable_sort(result.programs, {},
                           [&](const Program &program) { return fileAt(pathOf(program)).order; });
  return std::move(result);
}

} // namespace

Programs programsOf(const Inputs &inputs, const Rules &rules) {
  return Assembler(inputs, rules).assemble();
}

} // namespace unspill

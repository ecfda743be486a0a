// Decides which programs there are, and in which one each file is edited.
//
// A file that only one program holds is edited there. A file that several hold or include is
// edited in a program of its own, in which whatever could differ between them counts as
// configurable; to all of those it is context.
#pragma once

#include "engine/CompileCommands.h"
#include "engine/ProgramEntries.h"
#include "engine/Scan.h"
#include "unspill/Programs.h"

#include <deque>

namespace unspill::assembly {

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

inline Piece context(Piece piece, bool varies) {
  piece.editable = false;
  piece.varies |= varies;
  return piece;
}

class Assembler {
public:
  Assembler(const Inputs &inputs, const Rules &rules);
  Programs assemble() &&;

private:
  File &fileAt(const std::string &path);
  std::optional<std::string> bytesOf(const File &file) const;
  const std::optional<std::vector<Piece>> &piecesIn(File &file);
  /// Makes a C++ file with no raw strings a piece, although it spells none of CUDA's qualifiers.
  void takeAsCuda(File &file);
  Part partFor(const Source &source);
  /// Adds the part's pieces, and a newline if they do not end in one.
  void append(std::vector<Piece> &pieces, const Part &part, bool editable, bool varies);

  /// CUDA or HIP, if the options or the file's compile command name one.
  std::optional<SourceLanguage> askedFor(const File &file);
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

} // namespace unspill::assembly

// Makes the recipe of each program from the inputs and the rules.
#include "engine/Assembler.h"
#include "language/cuda/Toolkit.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>

namespace unspill {
namespace assembly {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> readFromDisk(const std::string &path) {
  if (!llvm::sys::fs::is_regular_file(path))
    return std::nullopt;
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  return buffer ? std::optional((*buffer)->getBuffer().str()) : std::nullopt;
}

bool isHeader(const File &file) {
  const std::string extension = fs::path(file.path).extension();
  return extension == ".inc" || (extension.starts_with(".h") && extension != ".hip");
}

} // namespace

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

std::optional<std::string> Assembler::bytesOf(const File &file) const {
  return inputs.read ? inputs.read(file.path) : readFromDisk(file.path);
}

const std::optional<std::vector<Piece>> &Assembler::piecesIn(File &file) {
  if (!std::exchange(file.isRead, true))
    if (const auto bytes = bytesOf(file))
      file.pieces = piecesOf(file.path, *bytes);
  return file.pieces;
}

void Assembler::takeAsCuda(File &file) {
  if (piecesIn(file) && file.pieces->empty())
    file.pieces->push_back({file.path, bytesOf(file).value_or("")});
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

std::optional<SourceLanguage> Assembler::askedFor(const File &file) {
  return inputs.options.empty() ? commands.languageOf(file.path) : languageAskedFor(inputs.options);
}

SourceLanguage Assembler::languageOf(const Part &part) {
  if (!part.file || (isKernelFile(part.file->path) && !isCudaFile(part.file->path)))
    return SourceLanguage::OpenCL;
  const File &file = *part.file;
  const Piece &piece = (*file.pieces)[part.string ? part.string - 1 : 0];
  if (file.firstProgram && piece.terminator.empty())
    return file.firstProgram->program.language;
  const auto asked = askedFor(file);
  if (!isCudaFile(file.path) && !hasCudaCode(piece.text) && !(asked && piece.terminator.empty()))
    return SourceLanguage::OpenCL;
  return asked.value_or(dialectOf(file.path, piece.text));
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
  if (!isHeader(file) && askedFor(file))
    return true;
  // Most C++ files of a repository have none, and are not worth keeping in memory.
  if (const auto bytes = readFromDisk(file.path);
      !bytes ||
      !(llvm::StringRef(*bytes).contains("R\"") ||
        llvm::StringRef(*bytes).contains("__global__")) ||
      !piecesIn(file))
    return false;
  // A header that nothing includes may be for any language.

  return llvm::any_of(*file.pieces, [&](const Piece &piece) {
    return piece.terminator.empty() ? !isHeader(file) && hasCudaCode(piece.text)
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
  // Its kernels may all be in its headers.
  if (askedFor(file))
    takeAsCuda(file);
  recipe.prefixSize = recipe.parts.size();
  recipe.prefixVaries = timesPrefix > 1;
  const std::string extension = fs::path(file.path).extension();
  recipe.program.isShared =
      timesPrefix > 0 || llvm::is_contained({".h", ".clh", ".inc", ".cuh"}, extension) ||
      (isHeader(file) && !file.pieces->empty() && file.pieces->front().terminator.empty());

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

void Assembler::emit(Program program) {
  if (llvm::any_of(program.pieces, std::mem_fn(&Piece::editable)))
    result.programs.push_back(std::move(program));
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
  // A C++ source that is CUDA or HIP leads to headers, as a kernel file does.
  const auto leads = [&](File *file) {
    return file->role == File::Input ||
           (!isHeader(*file) && holdsKernels(*file) &&
            (askedFor(*file) || hasCudaCode(file->pieces->front().text)));
  };
  std::vector<File *> rest;
  for (File *file : ordered)
    if (leads(file))
      addRecipesOf(*file);
    else
      rest.push_back(file);
  if (ordered.size() > 1)
    for (const Recipe &recipe : recipes)
      for (const Part &part : llvm::drop_begin(recipe.parts, recipe.prefixSize))
        if (part.file)
          followIncludes(*part.file, recipe);
  for (File *file : rest)
    addRecipesOf(*file);

  for (const Recipe &recipe : recipes)
    emit(recipe);
  std::ranges::stable_sort(result.programs, {},
                           [&](const Program &program) { return fileAt(pathOf(program)).order; });
  return std::move(result);
}

} // namespace assembly

Programs programsOf(const Inputs &inputs, const Rules &rules) {
  return assembly::Assembler(inputs, rules).assemble();
}

} // namespace unspill

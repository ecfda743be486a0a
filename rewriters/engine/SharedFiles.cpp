// Follows #include lines, and makes the program in which a shared file is edited.
#include "engine/Assembler.h"
#include "language/HostOptions.h"
#include "language/cuda/Toolkit.h"
#include "source/parse/Directives.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/FileSystem.h>

#include <filesystem>

namespace unspill::assembly {
namespace {

namespace fs = std::filesystem;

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

} // namespace

/// Whether one line of the run leads to the header, from a file that is no header itself.
bool Assembler::isInOneProgram(const File &header) const {
  return header.includeLines.size() == 1 &&
         (header.includer->isIncluded ? isInOneProgram(*header.includer)
                                      : !header.firstProgram->program.isShared);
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
    if (recipe.program.language != SourceLanguage::OpenCL)
      takeAsCuda(*header);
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
      if (!hasCudaCode(file.pieces->front().text) &&
          !usesCudaMacro(file.pieces->front().text, program.includersMacros))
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

} // namespace unspill::assembly

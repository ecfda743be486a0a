#include "device/KernelCode.h"

#include "device/ParsedCode.h"
#include "device/cuda/Kernels.h"

#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace unspill::device {
namespace {

std::string pathOf(const ParsedCode &code, const Decl *decl) {
  return code.placeOf(decl->getLocation()).first;
}

bool packsBits(const Stmt *body) {
  auto makesFloat = [](const AsTypeExpr *cast) {
    return cast->getType()->hasFloatingRepresentation() &&
           !cast->getSrcExpr()->getType()->hasFloatingRepresentation();
  };
  auto isIntegerInUnion = [](const MemberExpr *member) {
    const auto *field = dyn_cast<FieldDecl>(member->getMemberDecl());
    return field && field->getParent()->isUnion() && member->getType()->hasIntegerRepresentation();
  };
  return findNode<AsTypeExpr>(body, makesFloat) || findNode<MemberExpr>(body, isIntegerInUnion);
}

class Printer {
public:
  Printer(const ParsedCode &code, KernelCode &kernel)
      : code(code), unit(code.unit()), kernel(kernel) {}

  void print(const Decl *decl) {
    if (!seen.insert(decl).second)
      return;
    llvm::raw_string_ostream out(kernel.fingerprint);
    decl->print(out);
    // The tree lacks what did not parse here, which a driver may still accept.
    if (unit.isInText(decl->getLocation())) {
      Range range = unit.extent(decl->getSourceRange());
      out << unit.text().str().slice(range.begin, range.end);
    }
    if (const auto *function = dyn_cast<FunctionDecl>(decl)) {
      kernel.functions.emplace(function->getNameAsString(), pathOf(code, function));
      kernel.packsBits |= packsBits(function->getBody());
      printUses(function->getBody());
      // A prototype may carry attributes.
      for (const FunctionDecl *other : function->redecls())
        print(other);
    } else if (const auto *variable = dyn_cast<VarDecl>(decl)) {
      printUses(variable->getAnyInitializer());
    }
  }

private:
  void printUses(const Stmt *root) {
    forEach<DeclRefExpr>(root, [&](const DeclRefExpr *name) {
      const auto *function = dyn_cast<FunctionDecl>(name->getDecl());
      const auto *variable = dyn_cast<VarDecl>(name->getDecl());
      if (function && function->getDefinition())
        print(function->getDefinition());
      else if (variable && variable->isFileVarDecl())
        print(variable);
    });
  }

  const ParsedCode &code;
  const Unit &unit;
  KernelCode &kernel;
  llvm::SmallPtrSet<const Decl *, 16> seen;
};

} // namespace

KernelCodes kernelsOf(const Code &code) {
  if (code.language != SourceLanguage::OpenCL)
    return cudaKernelsOf(code);
  const ParsedCode parsed(code);

  // The options stand for the headers: one that was edited is found through another -I.
  std::string common = llvm::join(code.options, " ");
  for (StringRef line : llvm::split(code.source, '\n'))
    if (line.contains("pragma") && line.contains_insensitive("contract"))
      common += line;

  KernelCodes kernels;
  for (const FunctionDecl *function : parsed.kernels()) {
    KernelCode &kernel = kernels[function->getNameAsString()] = {pathOf(parsed, function), common};
    Printer printer(parsed, kernel);
    printer.print(function);
    for (const Decl *decl : parsed.unit().declarations())
      if (isa<TypeDecl>(decl))
        printer.print(decl);
  }
  return kernels;
}

bool parses(const Code &code) { return ParsedCode(code).unit().errors().empty(); }

} // namespace unspill::device

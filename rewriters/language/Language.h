// All that the analyses, steps and rules know of a kernel language: what its calls and variables
// are, which memory a pointer reaches, and how to spell things.
#pragma once

#include "source/edit/Expression.h"
#include "source/parse/Frontend.h"
#include "unspill/Settings.h"

namespace unspill {

enum class Space { Private, Local, Global, Constant, Generic };

/// What a work-item can ask about its launch, for one dimension.
enum class Query { LocalId, LocalSize, GroupId, GroupCount, GlobalId, GlobalSize, GlobalOffset };

/// What a function of the language does. One that is not known has every effect.
struct Builtin {
  enum Kind {
    // A function of its arguments alone.
    Arithmetic,
    Minimum,
    Maximum,
    Clamp,
    Absolute,
    Multiply24,
    MultiplyAdd24,
    CountOnes,
    CountLeadingZeros,
    /// Picks lanes of its first arguments by the last.
    Shuffle,
    /// Has one value for as long as the work-item runs.
    Launch,
    // These read memory and change nothing.
    /// Takes an offset and a pointer.
    VectorLoad,
    Lookup,
    // These write through their pointers, or print, and wait for no one.
    /// Takes a value, an offset and a pointer.
    VectorStore,
    /// Gives a second result through its last argument, as sincos does.
    TwoResults,
    Output,
    /// An atomic or a fence: after it, the stores of other work-items may show.
    Orders,
    // The whole group, or a part of it, must make these together.
    /// Gives every work-item the same value.
    Reduction,
    Synchronizes,
    Unknown,
  };
  Kind kind = Unknown;
  /// For Launch, where it is one of these.
  std::optional<Query> query;
  /// For a vector load or store that converts nothing.
  unsigned lanes = 0;
  /// Whether work-items can get different values for the same arguments.
  bool isPerItem = true;
  /// Whether it takes about one instruction.
  bool isCheap = false;

  bool readsMemory() const { return kind > Launch; }
  bool isPure() const { return kind <= Lookup; }
  bool ordersMemory() const { return kind == Orders || kind == Unknown; }
  bool synchronizes() const { return kind >= Reduction; }
};

/// What not every language, or every version of one, has.
enum class Feature {
  LocalAtomics,
  GlobalOffset,

  ConstantsInKernels,
  GenericPointers,
  /// The type of a pointer says which memory it leads to.
  SpacesInTypes,
  /// Types with lanes, and casts that keep their bytes.
  Vectors,
  /// A kernel can be called as a function.
  CallableKernels,
  /// Every compiler handles a barrier under a test that the whole group agrees on.
  BarriersInBranches,
  /// The source launches its kernels, and their attribute gives the largest group, not the only
  /// one.
  LaunchSites,
  /// A table can keep its name in global memory, whose cache serves many addresses at once.
  CachedTables,
};

class Language : public Frontend {
public:
  // What things are.

  virtual bool isKernel(const clang::FunctionDecl &function) const = 0;
  /// `callee` is declared by the language.
  virtual Builtin describe(const clang::FunctionDecl &callee) const = 0;
  /// Whether a kernel that calls it needs all its groups on the device at once.
  virtual bool joinsAllGroups(const clang::FunctionDecl &) const { return false; }
  /// The memory of an object that has this type; generic if types do not say.
  virtual Space spaceOf(clang::QualType object) const = 0;
  virtual Space spaceOf(const clang::VarDecl &variable) const = 0;
  /// Whether the type names something that the device manages, such as an image or an event.
  virtual bool isHandle(clang::QualType type) const = 0;
  /// Whether the type is size_t or one of its kin, whose width is the device's to choose.
  virtual bool isAddressSized(clang::QualType type) const = 0;
  /// Whether a kernel can declare the variable only in its outermost block.
  virtual bool mustBeOutermost(const clang::VarDecl &variable) const = 0;
  virtual bool namesSpace(clang::tok::TokenKind keyword) const = 0;
  /// The words that put a variable in its memory, where types do not say it. Empty if a macro of
  /// the program hides one.
  virtual llvm::SmallVector<clang::SourceLocation, 2> spaceWordsOf(const clang::VarDecl &) const {
    return {};
  }
  virtual bool has(Feature feature, const clang::ASTContext &ast) const = 0;

  struct GroupAttribute {
    clang::SourceLocation location;
    std::array<const clang::Expr *, 3> extents;
  };
  /// The group size that this declaration of a kernel requires or, with only the first extent, the
  /// most work-items that it allows.
  virtual std::optional<GroupAttribute>
  groupAttributeOf(const clang::FunctionDecl &kernel) const = 0;

  // How to spell them.

  /// Of a scalar or vector type, without qualifiers; empty for any other.
  virtual std::string nameOf(clang::QualType type) const = 0;
  /// Of `count` values of a scalar or vector type side by side; empty if there is no such type.
  virtual std::string vectorOf(clang::QualType type, std::int64_t count) const = 0;
  /// A constant of exactly the type `type`, which is an integer type.
  virtual Expression literal(const llvm::APSInt &value, clang::QualType type) const = 0;
  virtual Expression vectorLiteral(const Text &type, llvm::ArrayRef<Text> parts) const = 0;
  /// What picks these lanes, written after a vector.
  virtual std::string swizzle(llvm::ArrayRef<unsigned> lanes) const = 0;
  /// The bytes of `value` as the type `type`.
  virtual Expression reinterpret(const std::string &type, const Expression &value) const = 0;
  /// What puts a variable in that memory.
  virtual Text keyword(Space space, const Style &style) const = 0;
  /// `type declarator`, at an address that is a multiple of `bytes`.
  virtual Text aligned(const Text &type, const Text &declarator, unsigned bytes) const = 0;
  /// What starts the definition of a new helper.
  virtual Text helperPrefix() const = 0;
  virtual Expression ask(Query query, unsigned dimension) const = 0;
  /// A statement at which the group waits, and after which it sees its stores to local memory and,
  /// if `ordersGlobal`, to global memory.
  virtual Text barrier(bool ordersGlobal) const = 0;
  /// A statement that sets an int in local memory to one, which many may do at once.
  virtual Text raise(const Text &flag) const = 0;
  virtual Text groupAttribute(const std::array<unsigned, 3> &size) const = 0;
  /// Puts a message, which is written in OpenCL's terms, into the language's own.
  virtual std::string reword(std::string message) const = 0;
};

const Language &languageOf(const Program &program);
const Language &languageOf(const clang::ASTContext &ast);
inline const Language &languageOf(const Unit &unit) { return languageOf(unit.ast()); }

/// Parses the program as it is, under its first build. The unit does not refer to `program`.
std::shared_ptr<const Unit> parseProgram(const Program &program);

inline bool isKernel(const clang::FunctionDecl &function) {
  return languageOf(function.getASTContext()).isKernel(function);
}

inline bool runsOnHost(const clang::FunctionDecl &function) {
  return languageOf(function.getASTContext()).runsOnHost(function);
}

inline bool has(const Unit &unit, Feature feature) {
  return languageOf(unit).has(feature, unit.ast());
}

inline Space spaceOf(const clang::VarDecl *variable) {
  return languageOf(variable->getASTContext()).spaceOf(*variable);
}

/// What says that a pointer leads to that memory, if anything does.
inline Text qualifierFor(const Unit &unit, Space space) {
  return has(unit, Feature::SpacesInTypes) ? languageOf(unit).keyword(space, unit.style()) : Text();
}

/// Nothing unless it is a function of the language. `callee` may be null.
std::optional<Builtin> builtinOf(const clang::FunctionDecl *callee);

inline std::optional<Builtin> builtinOf(const clang::CallExpr *call) {
  return builtinOf(call->getDirectCallee());
}

inline bool callsBuiltin(const clang::CallExpr *call, Builtin::Kind kind) {
  const auto builtin = builtinOf(call);
  return builtin && builtin->kind == kind;
}

/// The language's name for a scalar or vector type, or else the type as Clang prints it.
std::string nameOf(const Unit &unit, clang::QualType type);

} // namespace unspill

#include "source/parse/Precompiled.h"

#include "source/parse/Directives.h"

#include <clang/Frontend/CompilerInvocation.h>
#include <llvm/Support/Path.h>

#include <atomic>
#include <list>
#include <mutex>

using namespace clang;

namespace unspill {
namespace {

constexpr size_t MaxCacheBytes = 192 << 20;
constexpr size_t MaxCacheEntries = 2048;
/// Every link slows every name lookup down.
constexpr unsigned MaxLinks = 24;
constexpr size_t MaxDirectiveBytes = 32 << 10;
/// Stands for a conditional whose branch has been taken.
constexpr llvm::StringLiteral Taken = "#if 1";

struct Link {
  enum State { Precompiled, Inactive, Failed };
  State state = Failed;
  /// Of the precompiled header, and of the buffer that it was made from.
  std::string path, sourcePath;
  SmallVector<char, 0> bytes;
  Files::Lookups lookups;
  std::vector<Parse::Inclusion> inclusions;
};

/// The least recently used links go first.
class Cache {
public:
  /// Empty for a key that is new, and null for one that has no link yet.
  std::optional<std::shared_ptr<const Link>> find(const std::string &key) {
    const std::scoped_lock lock(mutex);
    const auto [found, isNew] = index.try_emplace(key);
    if (isNew) {
      found->second = entries.insert(entries.end(), {key, nullptr});
      trim();
      return std::nullopt;
    }
    entries.splice(entries.end(), entries, found->second);
    return found->second->second;
  }

  void store(const std::string &key, std::shared_ptr<const Link> link) {
    const std::scoped_lock lock(mutex);
    const auto found = index.find(key);
    if (found == index.end())
      return;
    bytes += sizeOf(link) - sizeOf(found->second->second);
    found->second->second = std::move(link);
    trim();
  }

private:
  static size_t sizeOf(const std::shared_ptr<const Link> &link) {
    return link ? link->bytes.size() : 0;
  }

  void trim() {
    for (; bytes > MaxCacheBytes || entries.size() > MaxCacheEntries; entries.pop_front()) {
      bytes -= sizeOf(entries.front().second);
      index.erase(entries.front().first);
    }
  }

  using Entries = std::list<std::pair<std::string, std::shared_ptr<const Link>>>;
  std::mutex mutex;
  Entries entries;
  llvm::StringMap<Entries::iterator> index;
  size_t bytes = 0;
};

Cache &cache() {
  static Cache instance;
  return instance;
}

class Chain {
public:
  Chain(Request &request, const IntrusiveRefCntPtr<Files> &files, Parse &parse)
      : request(request), files(files), parse(parse),
        directory(llvm::sys::path::parent_path(request.path)) {}

  void addBuiltins();
  /// `source` ends in the #include at `offset` of the text, and `history` is every directive so
  /// far. Returns whether the chain has grown.
  bool addInclude(const std::string &source, unsigned offset, const std::string &history);

private:
  /// Null, and the end of the chain, if there is no link to be had.
  std::shared_ptr<const Link> obtain(const std::string &key, const std::string &history,
                                     const std::string &source, const std::string &predefines);
  std::shared_ptr<const Link> build(const std::string &source, const std::string &predefines);
  void append(const std::shared_ptr<const Link> &link);
  bool includesTheText(const Link &link);

  Request &request;
  const IntrusiveRefCntPtr<Files> &files;
  Parse &parse;
  std::string directory;
  bool hasEnded = false;
};

std::shared_ptr<const Link> Chain::build(const std::string &source, const std::string &predefines) {
  static std::atomic<unsigned> serial = 0;
  auto link = std::make_shared<Link>();
  const std::string name = "/<prelude " + std::to_string(++serial) + ">";
  link->path = BuiltinDirectory.str() + name + ".pch";
  link->sourcePath = (source.empty() ? BuiltinDirectory.str() : directory) + name;
  Parse result;
  files->takeLookups();
  auto bytes =
      precompile({request.setup, link->sourcePath, source, predefines, request.precompiled}, files,
                 result, link->path);
  link->lookups = files->takeLookups();
  link->inclusions = std::move(result.inclusions);
  const bool includes = llvm::any_of(link->inclusions, [](const Parse::Inclusion &inclusion) {
    return inclusion.includer == Parse::Inclusion::InText;
  });
  if (!bytes.empty())
    link->state = includes || source.empty() ? Link::Precompiled : Link::Inactive;
  if (link->state == Link::Precompiled)
    link->bytes = std::move(bytes);
  return link;
}

std::shared_ptr<const Link> Chain::obtain(const std::string &key, const std::string &history,
                                          const std::string &source,
                                          const std::string &predefines) {
  const bool isWantedAgain = cache().find(request.setup.builtinsKey + key + history).has_value();
  hasEnded |= !isWantedAgain;
  if (hasEnded)
    return nullptr;
  // The path of the link before is new whenever that link is built again.
  const std::string linkKey = request.precompiled + '\0' + request.setup.builtinsKey + key + source;
  std::shared_ptr<const Link> link = cache().find(linkKey).value_or(nullptr);
  if (!link || !files->areUnchanged(link->lookups)) {
    link = build(source, predefines);
    cache().store(linkKey, link);
  }
  hasEnded = link->state == Link::Failed || includesTheText(*link);
  return hasEnded ? nullptr : link;
}

/// Such a header must see the text, not the file on disk.
bool Chain::includesTheText(const Link &link) {
  const auto &self = files->get(request.path).status;
  return self && llvm::any_of(link.inclusions, [&](const Parse::Inclusion &inclusion) {
           const auto &status = files->get(inclusion.path).status;
           return status && status->equivalent(*self);
         });
}

void Chain::append(const std::shared_ptr<const Link> &link) {
  files->add(link->path, llvm::toStringRef(link->bytes), link);
  request.precompiled = link->path;
}

void Chain::addBuiltins() {
  if (const auto link = obtain("", "", "", request.setup.builtins)) {
    append(link);
    request.predefines = request.setup.definitions;
  }
}

bool Chain::addInclude(const std::string &source, unsigned offset, const std::string &history) {
  const auto link = obtain('\0' + request.setup.key + '\0' + directory + '\0', history, source,
                           request.predefines);
  if (!link || link->state == Link::Inactive)
    return false;
  append(link);
  request.predefines.clear();
  parse.prelude[link->sourcePath] = offset;
  const int first = parse.inclusions.size();
  for (Parse::Inclusion inclusion : link->inclusions) {
    if (inclusion.includer == Parse::Inclusion::InText)
      inclusion.offset = offset;
    else if (inclusion.includer != Parse::Inclusion::InOptions)
      inclusion.includer += first;
    parse.inclusions.push_back(std::move(inclusion));
  }
  return true;
}

/// How much of `text` holds only directives and comments.
unsigned lengthOfDirectives(StringRef text, const LangOptions &language) {
  Lexer lexer(SourceLocation(), language, text.begin(), text.begin(), text.end());
  Token token;
  do
    lexer.LexFromRawLexer(token);
  while (token.isNot(tok::eof) && (token.is(tok::hash) || !token.isAtStartOfLine()));
  return lexer.getCurrentBufferOffset() - token.getLength();
}

bool canMove(const Directive &directive, StringRef line) {
  if (directive.kind == Directive::If)
    return line.split('\n').first.size() >= Taken.size();
  const StringRef keyword = line.drop_front().ltrim();
  return directive.kind != Directive::Other || keyword.starts_with("pragma");
}

std::string repeated(StringRef line, size_t times) {
  std::string result;
  for (; times > 0; --times)
    (result += line) += '\n';
  return result;
}

} // namespace

void skipPrelude(Request &request, const IntrusiveRefCntPtr<Files> &files, Parse &parse) {
  Chain chain(request, files, parse);
  chain.addBuiltins();
  const LangOptions &language = request.setup.invocation->getLangOpts();
  const std::string head = request.buffer.substr(0, lengthOfDirectives(request.buffer, language));

  // The conditionals around an #include that is reached are all in the branch that they take, so
  // the next link can open them again without their tests.
  std::vector<Range> open, lines, coveredOpen;
  std::string source, history;
  size_t covered = 0;
  for (const Directive &directive : Directives(head, language, /*keepWords=*/false).all) {
    const StringRef line = StringRef(head).slice(directive.range.begin, directive.range.end);
    if (parse.prelude.size() == MaxLinks || history.size() > MaxDirectiveBytes ||
        !canMove(directive, line) || (directive.kind == Directive::EndIf && open.empty()))
      break;
    if (directive.kind == Directive::If)
      open.push_back(directive.range);
    else if (directive.kind == Directive::EndIf)
      open.pop_back();
    (source += line) += '\n';
    (history += line) += '\n';
    lines.push_back(directive.range);
    if (directive.kind == Directive::Include &&
        chain.addInclude(source + repeated("#endif", open.size()), directive.range.begin,
                         history)) {
      source = repeated(Taken, open.size());
      covered = lines.size();
      coveredOpen = open;
    }
  }
  for (const Range line : ArrayRef(lines).take_front(covered))
    blankOut(request.buffer, line, llvm::is_contained(coveredOpen, line) ? StringRef(Taken) : "");
}

} // namespace unspill

#pragma once

#include "Command.h"

namespace unspill::cli {

Command checkCommand();
Command diffCommand();
Command fixCommand();
Command reportCommand();
Command recordCommand();
Command verifyCommand();
Command tuneCommand();
Command rulesCommand();
Command programsCommand();
Command generateCommand();

/// In the order in which help lists them.
inline std::vector<Command> allCommands() {
  return {
      checkCommand(),  diffCommand(), fixCommand(),   reportCommand(),   recordCommand(),
      verifyCommand(), tuneCommand(), rulesCommand(), programsCommand(), generateCommand(),
  };
}

} // namespace unspill::cli

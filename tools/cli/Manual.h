// Documents that are derived from the declarations of the commands and the settings.
#pragma once

#include "Command.h"

namespace unspill::cli {

std::string manPage(std::span<const Command> commands);
std::string bashCompletion(std::span<const Command> commands);
std::string zshCompletion(std::span<const Command> commands);
std::string fishCompletion(std::span<const Command> commands);

/// The JSON Schema of a rules file.
std::string rulesSchema();
/// The settings reference, in Markdown.
std::string settingsReference();

} // namespace unspill::cli

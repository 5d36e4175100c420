// Writes the C files of model/generated.
#pragma once

#include "forms.h"
#include "processors.h"
#include "pseudos.h"

struct InstructionSet {
    Forms forms;
    std::map<std::string, std::string> aliases;
    std::map<std::string, unsigned> symbols;

    bool operator==(const InstructionSet &) const = default;
};

void write_processors(const std::string &folder, const std::vector<Processor> &processors);
// `lowerings` go by instruction set.
void write_instructions(const std::string &folder, const std::vector<InstructionSet> &sets,
                        const std::vector<Lowerings> &lowerings);

void write_file(const std::string &path, const std::string &text);

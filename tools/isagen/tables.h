// Writes the C files of model/generated.
#pragma once

#include "forms.h"

struct InstructionSet {
    Forms forms;
    std::map<std::string, std::string> aliases;
    std::map<std::string, unsigned> symbols;

    bool operator==(const InstructionSet &) const = default;
};

struct Processor {
    std::string name;
    unsigned instruction_set;
};

void write_processors(const std::string &folder, const std::vector<Processor> &processors);
void write_instructions(const std::string &folder, const std::vector<InstructionSet> &sets);

void write_file(const std::string &path, const std::string &text);

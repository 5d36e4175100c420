// Writes wavelint's instruction table from what LLVM's printer and assembler do.
//
//   isagen tables FOLDER < WORDS   the C files; WORDS are further names to try as aliases
//   isagen specimens PROCESSOR     each opcode as LLVM prints it, with the registers that it uses
#include "names.h"
#include "specimens.h"
#include "tables.h"

#include <iostream>
#include <iterator>

namespace
{

// Processors with the same opcodes are searched for aliases once.
std::vector<unsigned> opcodes_of(const std::vector<Sample> &samples)
{
    std::vector<unsigned> opcodes;
    for (const Sample &sample : samples)
        opcodes.push_back(sample.inst.getOpcode());
    return opcodes;
}

// An opcode that assembled nowhere is unreachable from text, or needs other sample operands.
void list_unsampled(const std::map<std::string, std::vector<Sample>> &samples,
                    const std::string &path)
{
    std::set<unsigned> found;
    for (const auto &[processor, own] : samples)
        for (unsigned opcode : opcodes_of(own))
            found.insert(opcode);
    std::string text;
    for (unsigned opcode = 0; opcode < instructions().getNumOpcodes(); opcode++)
        if (!instructions().get(opcode).isPseudo() && !found.count(opcode) &&
            !instructions().getName(opcode).starts_with("IMAGE_"))
            text += instructions().getName(opcode).str() + "\n";
    write_file(path, text);
}

void make_tables(const std::string &folder)
{
    AliasFinder finder(Names(std::istream_iterator<std::string>(std::cin), {}));
    std::map<std::string, std::vector<Machine>> machines;
    std::map<std::string, std::vector<Sample>> samples;
    std::map<llvm::FeatureBitset, std::string> first_with;
    std::vector<Processor> processors = known_processors();
    for (const Processor &processor : processors) {
        const std::string &name = processor.llvm_name;
        if (machines.count(name))
            continue;
        machines[name] = machines_of(name);
        auto [twin, fresh] =
            first_with.try_emplace(machines[name][0].subtarget->getFeatureBits(), name);
        samples[name] = fresh ? find_samples(machines[name]) : samples[twin->second];
        finder.add_candidates(samples[name]);
    }
    list_unsampled(samples, "unsampled.txt");

    std::map<std::vector<unsigned>, std::map<std::string, std::string>> aliases;
    std::vector<InstructionSet> sets;
    std::vector<Lowerings> lowerings;
    for (Processor &processor : processors) {
        const std::string &name = processor.llvm_name;
        auto [known, fresh] = aliases.try_emplace(opcodes_of(samples[name]));
        if (fresh)
            known->second = finder.find(samples[name]);
        InstructionSet set{forms_of(samples[name]), known->second, find_symbols(machines[name][0])};
        unsigned number = llvm::find(sets, set) - sets.begin();
        if (number == sets.size()) {
            sets.push_back(std::move(set));
            lowerings.push_back(lowerings_of(samples[name]));
        }
        processor.instruction_set = number;
    }
    write_instructions(folder, sets, lowerings);
    write_processors(folder, processors);
}

std::string llvm_name_of(const std::string &name)
{
    for (const Processor &processor : known_processors())
        if (processor.name == name)
            return processor.llvm_name;
    fail("the table has no processor " + name);
}

} // namespace

int main(int argc, char **argv)
{
    std::string command = argc == 3 ? argv[1] : "";
    check_backend();
    if (command == "tables")
        make_tables(argv[2]);
    else if (command == "specimens")
        print_specimens(llvm_name_of(argv[2]));
    else
        fail("usage: isagen tables FOLDER < WORDS | isagen specimens PROCESSOR");
}

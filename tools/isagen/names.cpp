#include "names.h"

#include "processors.h"

#include <llvm/Support/Regex.h>

using namespace llvm;

namespace
{

std::string unit_prefix(StringRef mnemonic)
{
    const std::pair<const char *, const char *> units[] = {
        {"v_dual_", "v_dual"}, {"lds_", "ds"}, {"exp", "exp"}, {"bvh", "image"}};
    for (auto [prefix, unit] : units)
        if (mnemonic.starts_with(prefix))
            return unit;
    return mnemonic.split('_').first.str();
}

// One machine's samples, as operands to try a name with.
struct Operands {
    std::map<std::string, Names> by_mnemonic, by_unit;
};

} // namespace

AliasFinder::AliasFinder(Names documented) : candidates(std::move(documented))
{
    const Regex upper_case("^(V|S|DS|T?BUFFER|FLAT|GLOBAL|SCRATCH|IMAGE|LDS)(_[A-Z0-9]+)+");
    const Regex variant(
        "(_(V[0-9]+|NORTN|VBUFFER|OFFSET|OFFEN|IDXEN|BOTHEN|ADDR64|SADDR|IMM|SGPR)(_.*)?)$");
    for (unsigned number = 0; number < instructions().getNumOpcodes(); number++) {
        SmallVector<StringRef> parts;
        if (upper_case.match(instructions().getName(number), &parts))
            candidates.insert(StringRef(variant.sub("", parts[0])).lower());
    }
}

void AliasFinder::add_candidates(const std::vector<Sample> &samples)
{
    // The ways in which names have changed between generations.
    const std::pair<const char *, const char *> renamings[] = {
        {"_b32", ""},
        {"_num_", "_"},
        {"_nc_", "_"},
        {"_co_", "_"},
        {"_u32", ""},
        {"_f32", ""},
        {"_flt", "_f32"},
        {"_tr4_", "_tr_"},
        {"_tr6_", "_tr_"},
        {"_tr8_", "_tr_"},
        {"_tr16_", "_tr_"},
        {"_tr_b64", "_tr8_b64"},
        {"_tr_b128", "_tr16_b128"},
        {"_tr_b64", "_b64_tr_b8"},
        {"_tr_b128", "_b128_tr_b16"},
        {"image_bvh", "bvh"},
        {"_flt", "_num_flt"},
        {"_t_", "_tru_"},
        {"_iu8", "_i8"},
        {"_iu4", "_i4"},
        {"_load_", "_read_"},
        {"_store_", "_write_"},
    };
    for (const Sample &sample : samples) {
        std::string name = mnemonic_of(sample.text);
        candidates.insert(name);
        for (auto [from, to] : renamings)
            if (size_t at = name.rfind(from); at != std::string::npos)
                candidates.insert(std::string(name).replace(at, strlen(from), to));
        if (StringRef(name).contains("mfma"))
            candidates.insert(std::string(name).erase(name.rfind('_'), 1));
    }
}

std::map<std::string, std::string> AliasFinder::find(const std::vector<Sample> &samples)
{
    std::map<const Machine *, Operands> operands;
    std::map<int, std::string> mnemonics; // By opcode.
    Names printed;
    for (const Sample &sample : samples) {
        std::string name = mnemonic_of(sample.text);
        std::string rest = StringRef(sample.text).split(' ').second.str();
        mnemonics[sample.inst.getOpcode()] = name;
        printed.insert({name, mnemonic_of(StringRef(rest).split(":: ").second)});
        operands[sample.machine].by_mnemonic[name].insert(rest);
        operands[sample.machine].by_unit[unit_prefix(name)].insert(rest);
    }

    std::map<std::string, std::string> aliases;
    for (auto &[machine, texts] : operands) {
        auto try_with = [&](const std::string &name, const Names &choices) {
            std::vector<std::string> lines;
            for (const std::string &choice : choices)
                lines.push_back(name + " " + choice);
            for (const Assembled &result : machine->assemble(lines))
                if (mnemonics.count(result.opcode))
                    return aliases.emplace(name, mnemonics[result.opcode]), true;
            return false;
        };
        std::vector<std::string> names;
        for (const std::string &name : candidates)
            if (!printed.count(name) && !aliases.count(name))
                names.push_back(name);
        // The complaint about a bare name tells whether it is worth trying with operands.
        for (auto [name, bare] : zip(names, machine->assemble(names))) {
            StringRef error = bare.error;
            if (error.starts_with("invalid instruction"))
                candidates.erase(name);
            else if (!error.contains("not supported") && !error.contains("requires wavesize") &&
                     none_of(hints[name],
                             [&](auto &hint) { return try_with(name, texts.by_mnemonic[hint]); }) &&
                     try_with(name, texts.by_unit[unit_prefix(name)]))
                hints[name].insert(aliases[name]);
        }
    }
    return aliases;
}

std::map<std::string, unsigned> find_symbols(const Machine &machine)
{
    const unsigned register_ids = 64, message_ids = 256, operation_ids = 8;
    static const Names known = [] {
        Names names;
        for (const Processor &processor : known_processors()) {
            Machine other(processor.llvm_name, "");
            for (unsigned id = 0; id < message_ids; id++)
                names.insert(AMDGPU::SendMsg::getMsgName(id, *other.subtarget).str());
            for (unsigned id = 0; id < register_ids; id++) {
                StringRef name = AMDGPU::Hwreg::getHwreg(id, *other.subtarget);
                if (!name.consume_front("HW_REG_"))
                    continue;
                name.consume_front("WAVE_");
                names.insert({"HW_REG_" + name.str(), "HW_REG_WAVE_" + name.str()});
            }
        }
        names.erase("");
        return names;
    }();

    std::map<std::string, unsigned> symbols;
    for (const std::string &name : known) {
        bool message = StringRef(name).starts_with("MSG_");
        int64_t id = message ? AMDGPU::SendMsg::getMsgId(name, *machine.subtarget)
                             : AMDGPU::Hwreg::getHwregId(name, *machine.subtarget);
        if (id >= 0)
            symbols[name] = id;
        if (id < 0 || !is_contained({"MSG_GS", "MSG_GS_DONE", "MSG_SYSMSG"}, name))
            continue;
        for (unsigned operation = 0; operation < operation_ids; operation++)
            symbols[AMDGPU::SendMsg::getMsgOpName(id, operation, *machine.subtarget).str()] =
                operation;
    }
    symbols.erase("");
    return symbols;
}

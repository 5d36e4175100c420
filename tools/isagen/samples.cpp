#include "samples.h"

#include <llvm/Support/Regex.h>

using namespace llvm;

namespace
{

// Some opcodes assemble only with particular operands, so each gets a few tries.
enum Attempt {
    Plain,
    Alternative,
    AttemptCount
};

bool is_real(unsigned number)
{
    return !instructions().get(number).isPseudo();
}

// The first generation with the opcode's encoding.
unsigned generation_of(StringRef name)
{
    for (unsigned major : {13, 12, 11, 10})
        if (name.contains("_gfx" + std::to_string(major)))
            return major;
    return 6;
}

// Leaves out most of what the assembler would refuse anyway, since refusing is slow.
bool may_have(const Machine &machine, unsigned number)
{
    StringRef name = instructions().getName(number);
    unsigned generation = generation_of(name);
    if (name == name.upper())
        return true;
    if (generation == 6)
        return machine.major < 10;
    return name.starts_with("IMAGE_") ? machine.major == generation : machine.major >= generation;
}

// Hands out registers that do not overlap, so that the printed text shows which operand is where.
class RegisterPicker
{
  public:
    // `bank` is the register's number modulo four.
    MCRegister pick(const MCRegisterClass &choices, unsigned bank)
    {
        for (char file : {'v', 'a', 's'}) {
            for (MCRegister reg : choices) {
                RegisterName name = register_name(reg);
                unsigned wanted = file == 's' ? 0 : bank;
                if (name.file == file && name.first >= next[file] && name.first % 4 == wanted) {
                    next[file] = name.first + name.width;
                    return reg;
                }
            }
        }
        return *choices.begin();
    }

  private:
    std::map<char, unsigned> next;
};

// The code of an f8f6f4 input's format, from the opcode's `_f8_f6` suffix.
int matrix_format(const Opcode &opcode, unsigned input)
{
    static const Regex suffix("_f([864])_f([864])_");
    SmallVector<StringRef> parts;
    if (!suffix.match(instructions().getName(opcode.desc.Opcode), &parts))
        return 0;
    return '8' - parts[1 + input][0];
}

int channel_mask(const Opcode &opcode, const Machine &machine)
{
    if (opcode.is("IMAGE_(GATHER4|MSAA_LOAD_V).*|.*_nortn_.*"))
        return 1;
    const MCRegisterClass *data = machine.register_class(opcode.desc.operands()[0]);
    return (1 << std::min(register_name(*data->begin()).width, 4U)) - 1;
}

int64_t sample_number(const Opcode &opcode, const Machine &machine, unsigned operand, int attempt)
{
    const int identity_permutation = 0xe4, row_broadcast = 0x151, whole_dword = 6, msaa_2d = 6;
    switch (name_of(opcode.desc, operand)) {
    case OpName::cpol:
        return has(opcode.desc, Flag::AtomicRet);
    case OpName::offset:
        if (attempt == Alternative && opcode.has(Flag::FLAT))
            return 0;
        return instructions().getName(opcode.desc.Opcode).ends_with("IMM_ci") ? 0x1000 : 16;
    case OpName::dpp_ctrl:
        return attempt == Plain ? identity_permutation : row_broadcast;
    case OpName::row_mask:
    case OpName::bank_mask:
    case OpName::en:
        return 15;
    case OpName::dst_sel:
    case OpName::src0_sel:
    case OpName::src1_sel:
        return whole_dword;
    case OpName::cbsz:
    case OpName::matrix_a_fmt:
        return matrix_format(opcode, 0);
    case OpName::blgp:
    case OpName::matrix_b_fmt:
        return matrix_format(opcode, 1);
    case OpName::dmask:
        return channel_mask(opcode, machine);
    case OpName::dim:
        return attempt == Plain ? 0 : msaa_2d;
    case OpName::simm16:
        return opcode.is("S_WAIT_EVENT") ? 16 : 1; // A known event would print as several words.
    case OpName::format:
    case OpName::none:
        return 1;
    default:
        return 0;
    }
}

MCRegister null_register(const MCRegisterClass &choices)
{
    return *find_if(
        choices, [](MCRegister reg) { return StringRef(registers().getName(reg)) == "SGPR_NULL"; });
}

MCInst sample_inst(const Opcode &opcode, const Machine &machine, int attempt)
{
    const MCInstrDesc &desc = opcode.desc;
    MCInst inst;
    inst.setOpcode(desc.Opcode);
    RegisterPicker picker;
    for (unsigned i = 0; i < desc.getNumOperands(); i++) {
        const MCOperandInfo &info = desc.operands()[i];
        const MCRegisterClass *choices = machine.register_class(info);
        int tied = desc.getOperandConstraint(i, MCOI::TIED_TO);
        OpName name = name_of(desc, i);
        // The halves of a pair must use different banks, and VOPD3 is chosen by the parity of
        // their results.
        bool second_half = (name >= OpName::src0Y && name <= OpName::src2Y) ||
                           (name == OpName::vdstY && !has(desc, Flag::VOPD3));
        if (tied >= 0)
            inst.addOperand(MCOperand(inst.getOperand(tied)));
        else if (!choices)
            inst.addOperand(MCOperand::createImm(sample_number(opcode, machine, i, attempt)));
        else if (attempt == Alternative && name == OpName::src1 && opcode.is("V_WRITELANE_.*"))
            inst.addOperand(MCOperand::createImm(1));
        else if (attempt == Alternative && opcode.is("S_WAITCNT_.*"))
            inst.addOperand(MCOperand::createReg(null_register(*choices)));
        else
            inst.addOperand(MCOperand::createReg(picker.pick(*choices, second_half ? 3 : 0)));
    }
    return inst;
}

// Zeroed source modifiers print as an op_sel_hi that some instructions refuse.
std::string without_op_sel(const std::string &text)
{
    static const Regex modifier(" op_sel_hi:[^ ]*");
    return modifier.sub("", text);
}

// The printer puts a comment in place of a DPP control that the instruction lacks.
std::string without_comment(const std::string &text)
{
    static const Regex comment("/\\*.*\\*/");
    return comment.sub("", text);
}

std::string sample_text(const Opcode &opcode, const Machine &machine, int attempt)
{
    std::string text = machine.print(sample_inst(opcode, machine, attempt));
    // Without operands, all encodings print alike.
    if (attempt == Alternative && !StringRef(text).contains(' '))
        text += has(opcode.desc, Flag::SDWA) ? "_sdwa" : has(opcode.desc, Flag::VOP3) ? "_e64" : "";
    // A few VOP3 opcodes print no suffix although they have a shorter twin.
    else if (attempt == Alternative && has(opcode.desc, Flag::VOP3) && opcode.is("V_CVT_.*") &&
             text.starts_with(mnemonic_of(text) + " "))
        text.insert(text.find(' '), "_e64");
    return without_comment(text);
}

std::string without_words(const std::vector<std::string> &words, unsigned mask)
{
    std::string text;
    for (unsigned i = 0; i < words.size(); i++)
        if (!(mask >> i & 1))
            text += words[i] + " ";
    return text;
}

// Tries leaving out `vcc`, and a number at the end.
void find_omissions(const Machine &machine, MutableArrayRef<Sample> samples)
{
    std::vector<std::string> lines;
    std::vector<std::pair<Sample *, unsigned>> trials;
    for (Sample &sample : samples) {
        std::vector<std::string> words = words_of(sample.text);
        unsigned optional = 0;
        for (unsigned i = 1; i < words.size(); i++)
            if (StringRef(words[i]).starts_with("vcc") ||
                (i + 1 == words.size() && isDigit(words[i][0])))
                optional |= 1U << i;
        for (unsigned mask = optional; mask; mask = (mask - 1) & optional) {
            lines.push_back(without_words(words, mask));
            trials.emplace_back(&sample, mask);
        }
    }
    for (auto [trial, result] : zip(trials, machine.assemble(lines)))
        if (result.opcode >= 0)
            trial.first->omissions.push_back(trial.second);
}

// For each real opcode, the pseudo that is lowered to it.
std::map<unsigned, unsigned> lowered_from()
{
    std::map<unsigned, unsigned> pseudos;
    for (unsigned pseudo = 0; pseudo < instructions().getNumOpcodes(); pseudo++)
        if (!is_real(pseudo))
            for (unsigned real : encodings_of(pseudo))
                pseudos.try_emplace(real, pseudo);
    return pseudos;
}

// For each real opcode, its pseudo and the name to classify it by. One that the compiler never
// emits borrows the pseudo of another encoding of its mnemonic.
std::map<unsigned, std::pair<unsigned, std::string>> find_pseudos()
{
    const Machine machine("gfx1250", "");
    auto key = [&](unsigned real) {
        const MCInstrDesc &desc = instructions().get(real);
        Opcode opcode{desc, desc, instructions().getName(real).str()};
        return mnemonic_of(machine.print(sample_inst(opcode, machine, Plain)));
    };
    std::map<unsigned, std::pair<unsigned, std::string>> pseudos;
    std::map<std::string, unsigned> siblings;
    for (auto [real, pseudo] : lowered_from()) {
        pseudos[real] = {pseudo, instructions().getName(pseudo).str()};
        if (instructions().getName(real).starts_with("V_"))
            siblings.try_emplace(key(real), pseudo);
    }
    const Regex generation("(_(gfx[0-9a]+|si|ci|vi))+$"), encoding("_(e32|e64|dpp|sdwa).*");
    for (unsigned real = 0; real < instructions().getNumOpcodes(); real++) {
        if (!is_real(real) || pseudos.count(real))
            continue;
        StringRef name = instructions().getName(real);
        pseudos[real] = {real, generation.sub("", name)};
        auto sibling = name.starts_with("V_") ? siblings.find(key(real)) : siblings.end();
        if (sibling == siblings.end())
            continue;
        pseudos[real].first = sibling->second;
        if (name.contains("_dpp"))
            pseudos[real].second =
                encoding.sub("", instructions().getName(sibling->second)) + "_dpp8";
    }
    return pseudos;
}

} // namespace

std::vector<std::string> words_of(StringRef text)
{
    std::vector<std::string> words(1);
    int depth = 0;
    for (char c : text) {
        depth += (c == '(' || c == '[') - (c == ')' || c == ']');
        if (depth || (c != ' ' && c != ','))
            words.back() += c;
        else if (!words.back().empty())
            words.emplace_back();
    }
    if (words.back().empty())
        words.pop_back();
    return words;
}

std::string mnemonic_of(StringRef text)
{
    StringRef name = text.split(' ').first;
    for (const char *suffix : {"_dpp", "_sdwa", "_e32", "_e64"})
        name.consume_back(suffix);
    return name.str();
}

RegisterName register_name(MCRegister reg)
{
    static std::vector<std::optional<RegisterName>> known(registers().getNumRegs());
    std::optional<RegisterName> &name = known[reg.id()];
    if (name)
        return *name;
    static const Regex shape("^([vas])\\[?([0-9]+):?([0-9]*)]?(\\.[lh])?$");
    SmallVector<StringRef> parts;
    std::string text = AMDGPUInstPrinter::getRegisterName(reg);
    name.emplace();
    if (shape.match(text, &parts)) {
        name->file = text[0];
        name->first = std::stoi(parts[2].str());
        name->width = parts[3].empty() ? 1 : std::stoi(parts[3].str()) - name->first + 1;
        name->half = !parts[4].empty();
    }
    return *name;
}

Opcode real_opcode(unsigned number)
{
    static const auto pseudos = find_pseudos();
    auto &[pseudo, name] = pseudos.at(number);
    return {instructions().get(number), instructions().get(pseudo), name};
}

std::optional<Sample> unchecked_sample(unsigned number, const Machine &machine)
{
    if (!is_real(number) || !may_have(machine, number))
        return {};
    MCInst inst = sample_inst(real_opcode(number), machine, Plain);
    return Sample{&machine, inst, without_comment(machine.print(inst)), "", {}};
}

std::vector<Sample> find_samples(const std::vector<Machine> &machines)
{
    std::vector<unsigned> missing;
    for (unsigned number = 0; number < instructions().getNumOpcodes(); number++)
        if (is_real(number) && may_have(machines[0], number))
            missing.push_back(number);

    std::vector<Sample> found;
    for (const Machine &machine : machines) {
        size_t before = found.size();
        for (int attempt = Plain; attempt < AttemptCount; attempt++) {
            std::vector<Sample> trials;
            std::vector<std::string> lines;
            for (unsigned number : std::exchange(missing, {})) {
                Opcode opcode = real_opcode(number);
                MCInst inst = sample_inst(opcode, machine, Plain);
                std::string layout = without_comment(machine.print(inst));
                std::string text =
                    attempt == Plain ? layout : sample_text(opcode, machine, attempt);
                if (attempt != Plain && text == layout) {
                    missing.push_back(number);
                    continue;
                }
                lines.push_back(without_op_sel(text));
                trials.push_back({&machine, inst, layout, lines.back(), {}});
            }
            for (auto [trial, result] : zip(trials, machine.assemble(lines))) {
                unsigned number = trial.inst.getOpcode();
                if (result.opcode == static_cast<int>(number))
                    found.push_back(trial);
                else if (!real_opcode(number).is_image() ||
                         (&machine == &machines[0] && attempt == Plain))
                    missing.push_back(number);
            }
        }
        find_omissions(machine, MutableArrayRef(found).drop_front(before));
    }
    return found;
}

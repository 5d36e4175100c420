#include "machine.h"

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>

using namespace llvm;

namespace
{

struct Backend {
    Triple triple{"amdgcn-amd-amdhsa"};
    MCTargetOptions options;
    const Target *target;
    std::unique_ptr<MCInstrInfo> instructions;
    std::unique_ptr<MCRegisterInfo> registers;
    std::unique_ptr<MCAsmInfo> syntax;

    Backend()
    {
        LLVMInitializeAMDGPUTargetInfo();
        LLVMInitializeAMDGPUTargetMC();
        LLVMInitializeAMDGPUAsmParser();
        std::string error;
        target = TargetRegistry::lookupTarget(triple, error);
        if (!target)
            fail(error);
        instructions.reset(target->createMCInstrInfo());
        registers.reset(target->createMCRegInfo(triple));
        syntax.reset(target->createMCAsmInfo(*registers, triple, options));
    }
};

const Backend &backend()
{
    static const Backend instance;
    return instance;
}

// These two changed during LLVM 23. A fork's version does not tell on which side it is.
template <typename Context>
Context make_context(const MCSubtargetInfo &subtarget, const SourceMgr &source)
{
    const Backend &llvm = backend();
    if constexpr (requires { Context(llvm.triple, *llvm.syntax, *llvm.registers, subtarget); })
        return Context(llvm.triple, *llvm.syntax, *llvm.registers, subtarget, &source);
    else
        return Context(llvm.triple, llvm.syntax.get(), llvm.registers.get(), &subtarget, &source);
}

MCTargetAsmParser *make_parser(const auto &target, const MCSubtargetInfo &subtarget,
                               MCAsmParser &parser)
{
    if constexpr (requires { target.createMCAsmParser(subtarget, parser, instructions()); })
        return target.createMCAsmParser(subtarget, parser, instructions());
    else
        return target.createMCAsmParser(subtarget, parser, instructions(), backend().options);
}

// Notes what became of each line.
struct Recorder : MCStreamer {
    const SourceMgr &source;
    std::vector<Assembled> &results;
    Observer observe;

    Recorder(MCContext &context, const SourceMgr &source, std::vector<Assembled> &results)
        : MCStreamer(context), source(source), results(results)
    {
    }

    void emitInstruction(const MCInst &inst, const MCSubtargetInfo &) override
    {
        Assembled &result = results.at(source.FindLineNumber(inst.getLoc()) - 1);
        result.opcode = inst.getOpcode();
        if (observe && result.error.empty())
            observe(inst);
    }

    bool emitSymbolAttribute(MCSymbol *, MCSymbolAttr) override
    {
        return true;
    }

    void emitCommonSymbol(MCSymbol *, uint64_t, Align) override
    {
    }
};

void record_error(const SMDiagnostic &diagnostic, void *results)
{
    auto &lines = *static_cast<std::vector<Assembled> *>(results);
    size_t line = diagnostic.getLineNo() - 1;
    if (line < lines.size() && lines[line].error.empty())
        lines[line].error = diagnostic.getMessage();
}

const MCInstrDesc &opcode_named(StringRef name)
{
    for (unsigned number = 0; number < instructions().getNumOpcodes(); number++)
        if (instructions().getName(number) == name)
            return instructions().get(number);
    fail("this LLVM has no " + name + "; bring machine.cpp up to date");
}

// The columns of getMCOpcode, which does not check its argument, up to the newest family's.
unsigned count_encodings()
{
    const unsigned most = 32, newest = opcode_named("V_TANH_F32_e32").Opcode;
    for (unsigned column = 0; column < most; column++)
        if (unsigned real = AMDGPU::getMCOpcode(newest, column);
            real < instructions().getNumOpcodes())
            return column + 1;
    fail("this LLVM lowers pseudos differently; bring machine.cpp up to date");
}

} // namespace

void fail(const Twine &message)
{
    errs() << "isagen: " << message << "\n";
    exit(1);
}

const MCInstrInfo &instructions()
{
    return *backend().instructions;
}

const MCRegisterInfo &registers()
{
    return *backend().registers;
}

std::vector<unsigned> encodings_of(unsigned pseudo)
{
    static const unsigned columns = count_encodings();
    std::vector<unsigned> reals;
    for (unsigned column = 0; column < columns; column++)
        if (unsigned real = AMDGPU::getMCOpcode(pseudo, column);
            real < instructions().getNumOpcodes())
            reals.push_back(real);
    return reals;
}

void check_backend()
{
    const std::pair<const char *, std::vector<Flag>> flagged[] = {
        {"S_ADDK_I32", {Flag::SALU, Flag::SOPK}},
        {"S_NOP", {Flag::SOPP}},
        {"S_MEMTIME", {Flag::SMRD}},
        {"V_COS_F32_dpp", {Flag::VALU, Flag::DPP, Flag::TRANS}},
        {"V_NOP_e64", {Flag::VOP3}},
        {"V_NOP_sdwa", {Flag::SDWA}},
        {"V_DOT2_F32_F16", {Flag::VOP3P, Flag::Packed, Flag::DOT}},
        {"V_INTERP_P1_F32", {Flag::VINTRP}},
        {"V_INTERP_P2_F32_inreg", {Flag::VINTERP}},
        {"V_DUAL_ADD_F32_e32_X_ADD_F32_e32_e96_gfx1250", {Flag::VOPD3}},
        {"BUFFER_INV", {Flag::MUBUF}},
        {"TBUFFER_LOAD_FORMAT_X_IDXEN", {Flag::MTBUF}},
        {"FLAT_ATOMIC_FMAX", {Flag::FLAT, Flag::FPAtomic, Flag::AtomicNoRet}},
        {"GLOBAL_LOAD_ASYNC_TO_LDS_B8", {Flag::ASYNC_CNT}},
        {"DS_OR_RTN_B32", {Flag::DS, Flag::AtomicRet}},
        {"DS_PARAM_LOAD", {Flag::LDSDIR}},
        {"EXP", {Flag::EXP}},
    };
    bool agrees = OpName::src0Y < OpName::vsrc1Y && OpName::vsrc1Y < OpName::src2Y;
    for (const auto &[name, flags] : flagged)
        for (Flag flag : flags)
            agrees &= has(opcode_named(name), flag);

    auto image = [&](StringRef name) {
        return AMDGPU::getMIMGBaseOpcode(opcode_named(name).Opcode);
    };
    const auto *sample = image("IMAGE_SAMPLE_V1_V1"),
               *ray = image("IMAGE_BVH_INTERSECT_RAY_sa_gfx10");
    agrees &= sample->sampler && sample->point_sample && !sample->bvh && !sample->msaa &&
              ray->bvh && !ray->point_sample && image("IMAGE_MSAA_LOAD_V4_V2_gfx11")->msaa;
    if (!agrees)
        fail("this LLVM describes its opcodes differently; bring backend.h up to date");
}

Machine::Machine(const std::string &processor, const std::string &features)
    : processor(processor), features(features), major(AMDGPU::getIsaVersion(processor).Major),
      subtarget(backend().target->createMCSubtargetInfo(backend().triple, processor, features)),
      has_wide_literals(subtarget->checkFeatures("+64-bit-literals")),
      printer(backend().target->createMCInstPrinter(backend().triple, 0, *backend().syntax,
                                                    instructions(), registers()))
{
}

std::string Machine::print(const MCInst &inst) const
{
    std::string text;
    raw_string_ostream out(text);
    printer->printInst(&inst, 0, "", *subtarget, out);
    return StringRef(text).trim().str();
}

const MCRegisterClass *Machine::register_class(const MCOperandInfo &operand) const
{
    unsigned mode = subtarget->getHwMode(MCSubtargetInfo::HwMode_RegInfo);
    int id = instructions().getOpRegClassID(operand, mode);
    return id < 0 ? nullptr : &registers().getRegClass(id);
}

std::vector<Assembled> Machine::assemble(const std::vector<std::string> &lines,
                                         Observer observe) const
{
    const Backend &llvm = backend();
    std::vector<Assembled> results(lines.size());
    SourceMgr source;
    source.AddNewSourceBuffer(MemoryBuffer::getMemBufferCopy(join(lines, "\n") + "\n"), SMLoc());
    source.setDiagHandler(record_error, &results);

    MCContext context = make_context<MCContext>(*subtarget, source);
    std::unique_ptr<MCObjectFileInfo> object(llvm.target->createMCObjectFileInfo(context, false));
    context.setObjectFileInfo(object.get());
    Recorder recorder(context, source, results);
    recorder.observe = observe;
    llvm.target->createNullTargetStreamer(recorder);
    std::unique_ptr<MCAsmParser> parser(createMCAsmParser(source, context, recorder, *llvm.syntax));
    std::unique_ptr<MCTargetAsmParser> target_parser(
        make_parser(*llvm.target, *subtarget, *parser));
    parser->setTargetParser(*target_parser);
    parser->Run(false, true);
    return results;
}

std::vector<Machine> machines_of(const std::string &processor)
{
    std::vector<Machine> machines;
    AMDGPU::IsaVersion version = AMDGPU::getIsaVersion(processor);
    std::vector<std::string> waves = {"+wavefrontsize32", "+wavefrontsize64"};
    if (version.Major < 10)
        waves.erase(waves.begin());
    else if (version.Major == 12 && version.Minor == 5)
        waves.pop_back();
    for (const std::string &wave : waves) {
        if (version.Major < 11) {
            machines.emplace_back(processor, wave);
        } else {
            machines.emplace_back(processor, wave + ",+real-true16");
            machines.emplace_back(processor, wave + ",-real-true16");
        }
    }
    return machines;
}

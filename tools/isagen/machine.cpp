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
#include <llvm/TargetParser/TargetParser.h>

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

std::vector<std::string> processor_names()
{
    std::vector<std::string> names;
    Machine any("gfx900", "");
    for (const SubtargetSubTypeKV &processor : any.subtarget->getAllProcessorDescriptions())
        if (StringRef(processor.Key).starts_with("gfx"))
            names.emplace_back(processor.Key);
    auto order = [](const std::string &name) {
        AMDGPU::IsaVersion version = AMDGPU::getIsaVersion(name);
        return std::tuple(StringRef(name).ends_with("generic"), version.Major, version.Minor,
                          version.Stepping, name);
    };
    llvm::sort(names, [&](auto &a, auto &b) { return order(a) < order(b); });
    return names;
}

void check_backend()
{
    for (unsigned opcode = 0; opcode < instructions().getNumOpcodes(); opcode++) {
        const MCInstrDesc &desc = instructions().get(opcode);
        if (instructions().getName(opcode) == "V_ADD3_U32_e64_dpp8_gfx11" && has(desc, Flag::DPP) &&
            name_of(desc, 5) == OpName::dpp8 && desc.operands()[3].OperandType == InlineInt32)
            return;
    }
    fail("this LLVM numbers its operands differently; bring backend.h up to date");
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

    MCContext context(llvm.triple, llvm.syntax.get(), llvm.registers.get(), subtarget.get(),
                      &source, &llvm.options);
    std::unique_ptr<MCObjectFileInfo> object(llvm.target->createMCObjectFileInfo(context, false));
    context.setObjectFileInfo(object.get());
    Recorder recorder(context, source, results);
    recorder.observe = observe;
    llvm.target->createNullTargetStreamer(recorder);
    std::unique_ptr<MCAsmParser> parser(createMCAsmParser(source, context, recorder, *llvm.syntax));
    std::unique_ptr<MCTargetAsmParser> target_parser(
        llvm.target->createMCAsmParser(*subtarget, *parser, instructions(), llvm.options));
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

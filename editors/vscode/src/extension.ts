// Starts `wavelint lsp` for AMDGPU assembly, and for source if the user asks. All checking is the server's.
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const assemblySelector = [
  { scheme: "file", language: "amdgpu" },
  { scheme: "untitled", language: "amdgpu" },
  // Other languages own this suffix, but unsaved edits to an included file must count.
  { scheme: "file", pattern: "**/*.inc" },
];

let client: LanguageClient | undefined;
// Starts and stops take turns, so that two quick changes cannot leave two servers running.
let turn = Promise.resolve();
let isWanted = false;

function isAssembly(document: vscode.TextDocument): boolean {
  return document.languageId === "amdgpu";
}

function programPath(): string {
  const setting = vscode.workspace.getConfiguration("wavelint").get<string>("path") || "wavelint";
  if (setting.startsWith("~/")) {
    return path.join(os.homedir(), setting.slice(2));
  }
  const folder = vscode.workspace.workspaceFolders?.[0];
  return folder && setting.includes("/") ? path.resolve(folder.uri.fsPath, setting) : setting;
}

// Compiling runs the project's commands, and trust extends only to the workspace's folders.
function sourceFolders(): readonly vscode.WorkspaceFolder[] {
  const wanted = vscode.workspace.getConfiguration("wavelint").get<boolean>("compileOnSave");
  return wanted && vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
}

function sourcesIn(folder: vscode.WorkspaceFolder): { scheme: string; pattern: string } {
  const literal = folder.uri.fsPath.replace(/[*?[\]{}]/g, "?");
  return { scheme: "file", pattern: `${literal}/**/*.{hip,cu,cpp,cc,cxx,cl,clcpp}` };
}

function serverArguments(): string[] {
  const folder = sourceFolders().at(0);
  if (!folder) {
    return ["lsp"];
  }
  const build = vscode.workspace.getConfiguration("wavelint").get<string>("buildFolder");
  const place = build ? ["--build", path.resolve(folder.uri.fsPath, build)] : [];
  return ["lsp", "--compile-on-save", ...place];
}

async function offerSetting(command: string): Promise<void> {
  const message = `Cannot run "${command} lsp". Put wavelint on PATH, or set wavelint.path.`;
  if (await vscode.window.showErrorMessage(message, "Open Setting")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "wavelint.path");
  }
}

async function stop(): Promise<void> {
  const old = client;
  client = undefined;
  // It rejects if the server has died or hangs, and then ends the process itself.
  await old?.dispose().catch(() => undefined);
}

async function start(outputChannel: vscode.OutputChannel): Promise<void> {
  // The extension is active in every window, and most have no use for the server.
  if (!isWanted && !sourceFolders().length && !vscode.workspace.textDocuments.some(isAssembly)) {
    return;
  }
  isWanted = true;
  const command = programPath();
  const next = new LanguageClient(
    "wavelint",
    { command, args: serverArguments() },
    { documentSelector: [...assemblySelector, ...sourceFolders().map(sourcesIn)], outputChannel },
  );
  try {
    await next.start();
    client = next;
  } catch {
    void offerSetting(command);
  }
}

export function activate(context: vscode.ExtensionContext): Promise<void> {
  const output = vscode.window.createOutputChannel("wavelint");
  const restart = () => (turn = turn.then(stop).then(() => start(output)));
  context.subscriptions.push(
    output,
    vscode.commands.registerCommand("wavelint.restart", restart),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeWorkspaceFolders(restart),
    vscode.workspace.onDidOpenTextDocument(async (document) => {
      if (!isWanted && isAssembly(document)) {
        isWanted = true;
        await restart();
      }
    }),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("wavelint")) {
        await restart();
      }
    }),
  );
  return restart();
}

export function deactivate(): Promise<void> {
  return turn.then(stop);
}

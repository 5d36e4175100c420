// Starts `wavelint lsp` for AMDGPU assembly. All checking is the server's.
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const documentSelector = [
  { scheme: "file", language: "amdgpu" },
  { scheme: "untitled", language: "amdgpu" },
  // Other languages own this suffix, but unsaved edits to an included file must count.
  { scheme: "file", pattern: "**/*.inc" },
];

let client: LanguageClient | undefined;
// Starts and stops take turns, so that two quick changes cannot leave two servers running.
let turn = Promise.resolve();

function programPath(): string {
  const setting = vscode.workspace.getConfiguration("wavelint").get<string>("path") || "wavelint";
  if (setting.startsWith("~/")) {
    return path.join(os.homedir(), setting.slice(2));
  }
  const folder = vscode.workspace.workspaceFolders?.[0];
  return folder && setting.includes("/") ? path.resolve(folder.uri.fsPath, setting) : setting;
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
  const command = programPath();
  const next = new LanguageClient(
    "wavelint",
    { command, args: ["lsp"] },
    { documentSelector, outputChannel },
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

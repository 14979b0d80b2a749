// Says why a very large file gets no hints, and offers to read a dump from disk instead.

import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { posix } from 'node:path';
import { text } from 'node:stream/consumers';
import * as vscode from 'vscode';
import { DUMP_SIGNS } from './language';
import { withoutLinks } from './text';

/** From these sizes VS Code switches hints and colours off. From 50 MB it hides the text from extensions too. */
export const LARGE_BYTES = 20 << 20;
export const LARGE_LINES = 300_000;
const SEARCHED_BYTES = 4 << 20;
const BROWSE = 'Browse by Function';

export function noticeLargeFiles(context: vscode.ExtensionContext): void {
  const noticed = new Set<string>();
  const examine = async (uri: vscode.Uri, lines: number): Promise<void> => {
    if (uri.scheme !== 'file') return;
    const isLarge = lines > LARGE_LINES || (await stat(uri.fsPath)).size > LARGE_BYTES;
    if (!isLarge || noticed.has(uri.fsPath)) return;
    noticed.add(uri.fsPath);
    const cause = withoutLinks(`${posix.basename(uri.path)} is too large for VS Code to show hints in it.`);
    if (DUMP_SIGNS.test(await text(createReadStream(uri.fsPath, { end: SEARCHED_BYTES })))) {
      const choice = await vscode.window.showInformationMessage(cause, BROWSE);
      if (choice) await vscode.commands.executeCommand('mir-lsp.openDump', uri);
    } else if (uri.path.endsWith('.mir')) {
      await vscode.window.showInformationMessage(`${cause} The mir-lsp command reads it, and takes --function.`);
    }
  };
  // A file that cannot be read has VS Code's own message.
  const examineFile = (uri: vscode.Uri, lines = 0): void => void examine(uri, lines).catch(() => undefined);
  const examineTabs = (tabs: readonly vscode.Tab[]): void => {
    for (const { input } of tabs) if (input instanceof vscode.TabInputText) examineFile(input.uri);
  };
  context.subscriptions.push(
    vscode.window.tabGroups.onDidChangeTabs(({ opened, changed }) => examineTabs([...opened, ...changed])),
    vscode.workspace.onDidOpenTextDocument(({ uri, lineCount }) => examineFile(uri, lineCount)),
  );
  examineTabs(vscode.window.tabGroups.all.flatMap((group) => group.activeTab ?? []));
}

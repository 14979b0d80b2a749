// Opens an extracted test as an unsaved file, with a name and a folder that Save can use.

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import * as vscode from 'vscode';
import { pageOf } from './dumps';

const LONGEST_STEM = 60;

export async function showExtracted(text: string, from: vscode.Uri): Promise<void> {
  const name = /^name:\s*(.*)/m.exec(text)?.[1] ?? 'test';
  const pass = /-(?:run-pass|passes)=([\w-]+)/.exec(text)?.[1];
  const words = `${name.slice(0, LONGEST_STEM)} ${pass === 'none' ? '' : (pass ?? '')}`.match(/[\w-]+/g);
  const uri = unusedName(folderFor(pageOf(from)?.dump ?? from), words?.join('-') ?? 'test');
  const editor = await vscode.window.showTextDocument(uri, { preview: false });
  await editor.edit((edit) => edit.insert(new vscode.Position(0, 0), text));
  editor.selection = new vscode.Selection(0, 0, 0, 0);
  editor.revealRange(editor.selection);
}

/** A dump outside the workspace may lie in a cache. */
function folderFor(dump: vscode.Uri): string {
  const beside = dump.scheme === 'file' ? dirname(dump.fsPath) : undefined;
  const root = vscode.workspace.getWorkspaceFolder(dump) ? undefined : vscode.workspace.workspaceFolders?.[0];
  return root?.uri.fsPath ?? beside ?? homedir();
}

function unusedName(folder: string, stem: string): vscode.Uri {
  for (let number = 1; ; number++) {
    const path = join(folder, number > 1 ? `${stem}-${number}.mir` : `${stem}.mir`);
    const isOpen = vscode.workspace.textDocuments.some(({ uri }) => uri.fsPath === path);
    if (!isOpen && !existsSync(path)) return vscode.Uri.file(path).with({ scheme: 'untitled' });
  }
}

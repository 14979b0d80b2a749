// The commands of the walkthrough: they open the bundled examples and the manual.

import { constants, copyFile, mkdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import * as vscode from 'vscode';

/** It opens a copy, which keeps the user's edits when the extension is updated. */
export async function openExample(context: vscode.ExtensionContext, name: string, line = 0): Promise<void> {
  const folder = join(context.globalStorageUri.fsPath, 'examples');
  const copy = join(folder, basename(name));
  await mkdir(folder, { recursive: true });
  await copyFile(context.asAbsolutePath(`dist/examples/${name}`), copy, constants.COPYFILE_EXCL).catch(
    (error: unknown) => {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    },
  );
  const selection = new vscode.Range(line, 0, line, 0);
  const where = { viewColumn: vscode.ViewColumn.Two, preview: false, selection };
  await vscode.window.showTextDocument(vscode.Uri.file(copy), where);
}

export async function openManual(context: vscode.ExtensionContext): Promise<void> {
  const start = vscode.Uri.joinPath(context.extensionUri, 'dist/docs/README.md');
  await vscode.commands.executeCommand('markdown.showPreview', start);
}

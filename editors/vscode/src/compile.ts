// Makes a dump from the source file in front, and makes it again.

import { stat } from 'node:fs/promises';
import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { Dumps } from './dumps';
import type { Explorer } from './explorer';
import type { Focus } from './focus';
import { LANGUAGE } from './language';
import { LARGE_BYTES, LARGE_LINES } from './large';
import type { MadeDump } from './protocol';
import type { Server } from './server';
import { reason, withoutLinks } from './text';

const SOURCE_LANGUAGES = ['c', 'cpp', 'cuda-cpp', 'objective-c', 'objective-cpp', 'opencl', 'llvm'];

export class Compiler {
  private source: vscode.Uri | undefined;
  private last: vscode.Uri | undefined;

  constructor(
    private readonly server: Server,
    private readonly focus: Focus,
    private readonly dumps: Dumps,
    private readonly explorer: Explorer,
  ) {}

  async show(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    if (editor?.document.uri.scheme !== 'file' || editor.document.languageId === LANGUAGE)
      throw new Error('Bring a source file on disk to the front first.');
    await this.make((this.source = editor.document.uri), editor.selection.active);
  }

  /** The dump in sight, or else the one that was made last. */
  async again(): Promise<void> {
    const shown = this.focus.place?.status?.canBeRemade ? this.focus.place.document.uri : undefined;
    const dump = shown ?? this.last;
    if (!dump) throw new Error('Run "MIR: Show Machine IR" on a source file first.');
    await this.make(dump, null);
  }

  private async make(from: vscode.Uri, position: vscode.Position | null): Promise<void> {
    // The compiler reads the disk, headers too.
    const sources = vscode.workspace.textDocuments.filter(({ languageId, uri }) => {
      return uri.scheme === 'file' && (SOURCE_LANGUAGES.includes(languageId) || uri.fsPath === this.source?.fsPath);
    });
    await Promise.all(sources.filter(({ isDirty }) => isDirty).map((document) => document.save()));
    const title = withoutLinks(`Compiling ${posix.basename(from.path)}`);
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    const made = await vscode.window.withProgress(options, (_, token) =>
      this.server.makeDump(from, position, token).catch((error: unknown) => {
        if (!token.isCancellationRequested) void this.explain(reason(error));
      }),
    );
    if (!made) return;
    if (position) {
      await vscode.commands.executeCommand('setContext', 'mir-lsp.hasDumps', true);
      await vscode.commands.executeCommand('mir-lsp.passes.focus');
    }
    await this.open(made);
    if (made.message) void vscode.window.showInformationMessage(withoutLinks(made.message));
  }

  private async open({ uri, line, function: name }: MadeDump): Promise<void> {
    const dump = (this.last = vscode.Uri.parse(uri));
    const { size } = await stat(dump.fsPath);
    if (size > LARGE_BYTES || line > LARGE_LINES * 0.9) {
      const page = ((await this.dumps.functions(dump)).find((it) => it.name === name)?.pages?.length ?? 1) - 1;
      return this.explorer.show({ dump, function: name, page }, Infinity);
    }
    const visible = vscode.window.visibleTextEditors.find(({ document }) => document.uri.fsPath === dump.fsPath);
    const wasOpen = vscode.workspace.textDocuments.some((document) => document.uri.fsPath === dump.fsPath);
    const document = await vscode.workspace.openTextDocument(dump);
    const editor = await vscode.window.showTextDocument(document, visible?.viewColumn ?? vscode.ViewColumn.Beside);
    // The watcher of a file outside the workspace may be seconds late.
    if (wasOpen && !document.isDirty) await vscode.commands.executeCommand('workbench.action.files.revert');
    editor.selection = new vscode.Selection(line, 0, line, 0);
    editor.revealRange(editor.selection, vscode.TextEditorRevealType.AtTop);
  }

  /** A notification shows one paragraph, so the log has the compiler's whole message. */
  private async explain(message: string): Promise<void> {
    this.server.log.error(message);
    const lines = message.split('\n');
    const first = lines.find((line) => /\berror\b/i.test(line)) ?? lines[0] ?? '';
    if (await vscode.window.showErrorMessage(withoutLinks(first), ...(lines.length > 1 ? ['Show All'] : [])))
      this.server.log.show();
  }
}

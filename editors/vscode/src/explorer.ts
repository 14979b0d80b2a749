// The commands that move through a dump.

import { posix } from 'node:path';
import * as vscode from 'vscode';
import { type Dumps, pageOf, type Source } from './dumps';
import type { Focus } from './focus';
import type { Move } from './protocol';
import type { Server } from './server';
import { withoutIcons } from './text';

const NOTICE_MS = 6000;

type Spot = [vscode.TextDocument, vscode.Position];

export class Explorer {
  /** Each step starts where the last one ended, however fast the key is pressed. */
  private steps = Promise.resolve();
  /** Where that is, while more steps wait. The editor learns of it later, and between two pages there is no editor. */
  private reached: Spot | undefined;

  constructor(
    private readonly server: Server,
    private readonly focus: Focus,
    private readonly dumps: Dumps,
  ) {}

  /** Reads a dump from disk, and asks which function to show. */
  async openDump(given: vscode.Uri | undefined): Promise<void> {
    const dump =
      given ?? (await vscode.window.showOpenDialog({ title: 'Open the output of llc -print-after-all' }))?.[0];
    if (!dump) return;
    const functions = await this.dumps.functions(dump).catch(async (error: unknown) => {
      await this.dumps.close(dump);
      throw error;
    });
    await vscode.commands.executeCommand('mir-lsp.passes.focus');
    const rows = functions.map(({ name, demangled }) => ({
      name,
      label: withoutIcons(demangled ?? name),
      description: demangled ? withoutIcons(name) : '',
    }));
    const options = { title: `Functions in ${posix.basename(dump.path)}`, matchOnDescription: true };
    const choice = rows.length > 1 ? await vscode.window.showQuickPick(rows, options) : rows[0];
    if (choice) await this.show({ dump, function: choice.name, page: 0 }, 0);
  }

  async show(source: Source, line: number): Promise<void> {
    const document = await this.dumps.document(source);
    if (document) await this.focus.reveal(line, document, vscode.TextEditorRevealType.AtTop);
  }

  /** Goes to the nearest pass that changed the function. */
  stepPass(editor: () => vscode.TextEditor, isLater: boolean): Promise<void> {
    const end = `no ${isLater ? 'later' : 'earlier'} pass changed this function`;
    const find = async (from: Spot): Promise<Spot | string> => (await this.neighbour(...from, isLater)) ?? end;
    return this.step(editor, find, vscode.TextEditorRevealType.AtTop);
  }

  move(editor: () => vscode.TextEditor, move: Move): Promise<void> {
    const find = async ([document, position]: Spot): Promise<Spot | string> => {
      const line = await this.server.explore(document, position, move);
      return typeof line === 'string' ? line : [document, new vscode.Position(line, 0)];
    };
    return this.step(editor, find, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }

  /** `find` gives where to go, or else why not. */
  private step(
    editor: () => vscode.TextEditor,
    find: (from: Spot) => Promise<Spot | string>,
    how: vscode.TextEditorRevealType,
  ): Promise<void> {
    const run = async (): Promise<void> => {
      const found = await find(this.reached ?? [editor().document, editor().selection.active]);
      if (typeof found === 'string') {
        vscode.window.setStatusBarMessage(withoutIcons(`mir-lsp: ${found}`), NOTICE_MS);
      } else {
        this.reached = found;
        await this.focus.reveal(found[1].line, found[0], how);
      }
    };
    const steps = this.steps.then(run, run).finally(() => {
      if (this.steps === steps) this.reached = undefined;
    });
    return (this.steps = steps);
  }

  private async neighbour(
    document: vscode.TextDocument,
    position: vscode.Position,
    isLater: boolean,
  ): Promise<Spot | undefined> {
    const view = await this.server.ask('mir/pass', document, position);
    const line = (isLater ? view?.next : view?.previous) ?? null;
    if (line !== null) return [document, new vscode.Position(line, 0)];
    const page = pageOf(document.uri);
    const other = page && (await this.dumps.document({ ...page, page: page.page + (isLater ? 1 : -1) }));
    if (!other) return undefined;
    // A page starts with the last printing of the one before.
    const end = new vscode.Position(isLater ? 0 : other.lineCount, 0);
    const skipped = !isLater && view?.diff ? (await this.server.ask('mir/pass', other, end))?.diff : null;
    return skipped ? [other, new vscode.Position(skipped.line, 0)] : this.neighbour(other, end, isLater);
  }
}

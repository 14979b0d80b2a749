// Tracks the function at the cursor, for the status item and the views.

import * as vscode from 'vscode';
import { isServed } from './language';
import type { Status } from './protocol';
import type { Server } from './server';
import { reason } from './text';

const AFTER_MOVE_MS = 40;
const AFTER_EDIT_MS = 250;

export interface Place {
  document: vscode.TextDocument;
  position: vscode.Position;
  /** Null if the file has no function, or the server is not running. */
  status: Status | null;
  /** Why there is no status. */
  absence: string;
  /** Two places with the same key get the same answers. */
  key: string;
}

export class Focus {
  /** It stays while a view or another file has the keyboard. */
  editor: vscode.TextEditor | undefined;
  place: Place | undefined;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private timer: NodeJS.Timeout | undefined;
  private pending = new vscode.CancellationTokenSource();
  private serverChanges = 0;

  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    context.subscriptions.push(
      this.changed,
      { dispose: () => clearTimeout(this.timer) },
      vscode.window.onDidChangeActiveTextEditor(() => this.schedule(0)),
      vscode.window.onDidChangeVisibleTextEditors(() => this.schedule(0)),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        // Typing moves the cursor too, and must not cut the longer wait short.
        if (textEditor === this.editor && !this.timer) this.schedule(AFTER_MOVE_MS);
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document === this.editor?.document) this.schedule(AFTER_EDIT_MS);
      }),
      vscode.workspace.onDidOpenTextDocument(() => this.schedule(AFTER_MOVE_MS)),
      vscode.workspace.onDidCloseTextDocument(() => this.schedule(AFTER_MOVE_MS)),
      server.onDidChange(() => {
        this.serverChanges++;
        this.schedule(0);
      }),
    );
    this.schedule(0);
  }

  /** What commands act on: the file with the keyboard or, if no text has it, the followed one while it is in sight. */
  get inFront(): vscode.TextEditor | undefined {
    const { activeTextEditor, visibleTextEditors } = vscode.window;
    const editor = activeTextEditor ?? visibleTextEditors.find(({ document }) => document === this.editor?.document);
    return editor && isServed(editor.document) ? editor : undefined;
  }

  /** Puts the cursor on a line of `document`, or else of the file that is followed. */
  async reveal(
    line: number,
    document = this.editor?.document,
    how = vscode.TextEditorRevealType.InCenterIfOutsideViewport,
  ): Promise<void> {
    if (!document) return;
    const text = document.lineAt(Math.min(line, document.lineCount - 1));
    const start = new vscode.Position(text.lineNumber, text.firstNonWhitespaceCharacterIndex);
    const editor = await vscode.window.showTextDocument(document, { viewColumn: this.editor?.viewColumn });
    editor.selection = new vscode.Selection(start, start);
    editor.revealRange(editor.selection, how);
  }

  private schedule(delay: number): void {
    clearTimeout(this.timer);
    this.pending.cancel();
    const { token } = (this.pending = new vscode.CancellationTokenSource());
    this.timer = setTimeout(() => {
      this.timer = undefined;
      this.update(token).catch((error: unknown) => {
        if (!token.isCancellationRequested) this.server.log.error(reason(error));
      });
    }, delay);
  }

  private async update(token: vscode.CancellationToken): Promise<void> {
    this.editor = [vscode.window.activeTextEditor, this.editor, ...vscode.window.visibleTextEditors].find(
      (editor) => editor && isServed(editor.document) && !editor.document.isClosed,
    );
    let place: Place | undefined;
    if (this.editor) {
      const [document, position] = [this.editor.document, this.editor.selection.active];
      const status = await this.server.ask('mir/status', document, position, token);
      const absence = this.server.absence ?? 'This file has no machine function.';
      const key = JSON.stringify([document.uri.toString(), document.version, status?.line, this.serverChanges]);
      place = { document, position, status, absence, key };
    }
    if (token.isCancellationRequested) return;
    this.place = place;
    this.changed.fire();
  }
}

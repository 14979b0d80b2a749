// Keeps the cursor in its printing when a dump is written again, even if the file is empty or gone for a while.

import * as vscode from 'vscode';
import type { Focus, Place } from './focus';
import { runName } from './passes';
import type { Server } from './server';
import { reason } from './text';

interface Bookmark {
  function: string;
  pass: string;
  /** From the printing's first line. */
  lines: number;
  column: number;
  /** The text has changed under the cursor, and the user has not moved it since. */
  isDisplaced: boolean;
}

export function keepPlaces(context: vscode.ExtensionContext, server: Server, focus: Focus): void {
  const bookmarks = new WeakMap<vscode.TextDocument, Bookmark>();
  const update = async ({ document, position, status }: Place): Promise<void> => {
    const bookmark = bookmarks.get(document);
    if (bookmark?.isDisplaced) {
      const { version } = document;
      const line = await find(server, document, bookmark);
      const editor = vscode.window.visibleTextEditors.find((it) => it.document === document);
      if (line === undefined || !editor || document.version !== version || bookmarks.get(document) !== bookmark) return;
      bookmark.isDisplaced = false;
      editor.selection = new vscode.Selection(line, bookmark.column, line, bookmark.column);
      editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    } else if (status?.pass) {
      const [lines, column] = [position.line - status.line, position.character];
      bookmarks.set(document, { function: status.function, pass: status.pass, lines, column, isDisplaced: false });
    }
  };
  context.subscriptions.push(
    focus.onDidChange(() => {
      if (focus.place) update(focus.place).catch((error: unknown) => server.log.warn(reason(error)));
    }),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      const bookmark = bookmarks.get(document);
      if (document.isDirty) bookmarks.delete(document);
      else if (bookmark && contentChanges.length > 0) bookmark.isDisplaced = true;
    }),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor: { document }, kind }) => {
      if (kind !== undefined && bookmarks.get(document)?.isDisplaced) bookmarks.delete(document);
    }),
  );
}

async function find(server: Server, document: vscode.TextDocument, bookmark: Bookmark): Promise<number | undefined> {
  const functions = await server.ask('mir/functions', document, new vscode.Position(0, 0));
  const first = functions?.find(({ name }) => name === bookmark.function)?.line ?? null;
  const passes = first === null ? null : await server.ask('mir/history', document, new vscode.Position(first, 0));
  const printing = passes?.find((pass) => runName(pass) === bookmark.pass);
  return printing && Math.max(printing.line + bookmark.lines, 0);
}

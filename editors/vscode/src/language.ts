// Recognises Machine IR where VS Code does not: in `.txt` and `.log` files and in unsaved buffers.

import * as vscode from 'vscode';

export const LANGUAGE = 'llvm-mir';

/** Of the pages that a dump on disk is served in. */
export const PAGE_SCHEME = 'mir-dump';

/** Other schemes hold copies, such as those that Git opens out of sight to mark changed lines. */
export const SCHEMES = ['file', 'untitled', 'vscode-remote', 'vscode-vfs', 'vsls', PAGE_SCHEME];

/** A log may start with warnings, and have a prefix on every line. */
export const DUMP_SIGNS = /\*\*\* (IR Dump|Bad machine code:|Final schedule for) |# Machine code for function /;
const BLOCK_LABEL = /(^|[\s+])bb\.\d+\S*( \(.*\))?:\s*$/m;
/** Of a text that is opened. What is pasted is searched whole. */
const SEARCHED_LINES = 50_000;

type Changes = readonly vscode.TextDocumentContentChangeEvent[];

interface Manifest {
  contributes: { languages: [{ firstLine: string }] };
}

export function isServed(document: vscode.TextDocument): boolean {
  return document.languageId === LANGUAGE && SCHEMES.includes(document.uri.scheme);
}

export function recogniseByContent(context: vscode.ExtensionContext): void {
  const firstLine = new RegExp((context.extension.packageJSON as Manifest).contributes.languages[0].firstLine);
  // Once for each document, so that the user can choose another language.
  const recognised = new WeakSet<vscode.TextDocument>();
  const examine = (document: vscode.TextDocument, changes?: Changes): void => {
    if (!['plaintext', 'log'].includes(document.languageId) || !SCHEMES.includes(document.uri.scheme)) return;
    if (recognised.has(document)) return;
    const text = changes ? changed(document, changes) : document.getText(new vscode.Range(0, 0, SEARCHED_LINES, 0));
    if (!firstLine.test(document.lineAt(0).text) && !DUMP_SIGNS.test(text) && !BLOCK_LABEL.test(text)) return;
    recognised.add(document);
    void vscode.languages.setTextDocumentLanguage(document, LANGUAGE);
  };
  context.subscriptions.push(
    vscode.workspace.onDidOpenTextDocument((document) => examine(document)),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => examine(document, contentChanges)),
  );
  vscode.workspace.textDocuments.forEach((document) => examine(document));
}

/** The new text, and the lines that it starts on. */
function changed(document: vscode.TextDocument, changes: Changes): string {
  const line = ({ start }: vscode.Range): string => document.lineAt(document.validatePosition(start)).text;
  return changes.flatMap(({ text, range }) => [text, line(range)]).join('\n');
}

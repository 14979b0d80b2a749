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
const SEARCHED_LINES = 200;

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
  const examine = (document: vscode.TextDocument): void => {
    if (!['plaintext', 'log'].includes(document.languageId) || !SCHEMES.includes(document.uri.scheme)) return;
    if (recognised.has(document)) return;
    const start = document.getText(new vscode.Range(0, 0, SEARCHED_LINES, 0));
    if (!firstLine.test(document.lineAt(0).text) && !DUMP_SIGNS.test(start) && !BLOCK_LABEL.test(start)) return;
    recognised.add(document);
    void vscode.languages.setTextDocumentLanguage(document, LANGUAGE);
  };
  context.subscriptions.push(
    vscode.workspace.onDidOpenTextDocument(examine),
    vscode.workspace.onDidChangeTextDocument((change) => examine(change.document)),
  );
  vscode.workspace.textDocuments.forEach(examine);
}

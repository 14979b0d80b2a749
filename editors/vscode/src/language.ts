// Recognises Machine IR by its first line where VS Code does not: in `.txt` and `.log` files and in unsaved buffers.

import * as vscode from 'vscode';

export const LANGUAGE = 'llvm-mir';

interface Manifest {
  contributes: { languages: [{ firstLine: string }] };
}

export function recogniseByFirstLine(context: vscode.ExtensionContext): void {
  const firstLine = new RegExp((context.extension.packageJSON as Manifest).contributes.languages[0].firstLine);
  // Once for each document, so that the user can choose another language.
  const recognised = new WeakSet<vscode.TextDocument>();
  const examine = (document: vscode.TextDocument): void => {
    if (!['plaintext', 'log'].includes(document.languageId) || document.uri.scheme === 'output') return;
    if (recognised.has(document) || !firstLine.test(document.lineAt(0).text)) return;
    recognised.add(document);
    void vscode.languages.setTextDocumentLanguage(document, LANGUAGE);
  };
  context.subscriptions.push(
    vscode.workspace.onDidOpenTextDocument(examine),
    vscode.workspace.onDidChangeTextDocument((change) => examine(change.document)),
  );
  vscode.workspace.textDocuments.forEach(examine);
}

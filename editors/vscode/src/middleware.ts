// Where VS Code needs something other than what the server gives to every editor.

import * as vscode from 'vscode';
import type * as lsp from 'vscode-languageclient/node';

export const GO_TO = 'mir-lsp.goTo';

/** Code actions that would show a text, and the commands that show a view in its place. */
const VIEWS = new Map<unknown, string>([
  ['showPass', 'mir-lsp.showPass'],
  ['listPasses', 'mir-lsp.passes.focus'],
]);

export const middleware: lsp.Middleware = {
  executeCommand(command, args, next): vscode.ProviderResult<unknown> {
    const view = command === 'mir-lsp.explore' ? VIEWS.get(args[2]) : undefined;
    return view ? vscode.commands.executeCommand(view) : next(command, args);
  },
  async provideHover(document, position, token, next) {
    const hover = await next(document, position, token);
    hover?.contents.forEach(reviveLinks);
    return hover;
  },
  async resolveInlayHint(item, token, next) {
    const hint = await next(item, token);
    reviveLinks(hint?.tooltip);
    return hint;
  },
};

/** VS Code drops a hover's links to all but files on disk. The command only moves the cursor in an open document. */
function reviveLinks(markdown: unknown): void {
  if (!(markdown instanceof vscode.MarkdownString)) return;
  markdown.isTrusted = { enabledCommands: [GO_TO] };
  markdown.value = markdown.value.replaceAll(/\]\(<(?!file:)([^<>#\s]+)#L(\d+)>\)/g, (_, uri: string, line: string) => {
    const args = encodeURIComponent(JSON.stringify([Buffer.from(uri).toString('base64url'), Number(line) - 1]));
    return `](<command:${GO_TO}?${args}> "Go to line ${line}")`;
  });
}

/** The document in the arguments of `GO_TO`. Its URI is in base64, since VS Code decodes a link's escapes twice. */
export function linkedDocument(encoded: string): vscode.TextDocument | undefined {
  const uri = Buffer.from(encoded, 'base64url').toString();
  return vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri);
}

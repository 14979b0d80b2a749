// Where VS Code needs something other than what the server gives to every editor.

import * as vscode from 'vscode';
import type * as lsp from 'vscode-languageclient/node';
import { fitted } from './completion';
import { showExtracted } from './extracted';

export const GO_TO = 'mir-lsp.goTo';

/** Code actions that would show a text, and the commands that show a view in its place. */
const VIEWS = new Map<unknown, string>([
  ['showPass', 'mir-lsp.showPass'],
  ['listPasses', 'mir-lsp.passes.focus'],
]);

/** What the progress says during the jobs that run the user's LLVM. */
const SLOW_JOBS = new Map<unknown, string>([
  ['runTest', 'Running the test'],
  ['runPass', 'Running the pass'],
  ['updateChecks', 'Updating the checks'],
]);

export function middleware(
  opened: vscode.EventEmitter<vscode.TextDocument>,
  changed: vscode.EventEmitter<void>,
): lsp.Middleware {
  return {
    async didOpen(document, next) {
      await next(document);
      opened.fire(document);
    },
    async executeCommand(command, args, next): Promise<unknown> {
      const view = command === 'mir-lsp.explore' ? VIEWS.get(args[2]) : undefined;
      if (view) return vscode.commands.executeCommand(view);
      if (command === 'mir-lsp.dump') return vscode.commands.executeCommand('mir-lsp.dumpAgain');
      if (command !== 'mir-lsp.author') return next(command, args) as unknown;
      const run = async (): Promise<unknown> => (await next(command, [...(args as unknown[]), true])) as unknown;
      const title = SLOW_JOBS.get(args[2]);
      const content = await (title
        ? vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, run)
        : run());
      if (typeof content === 'string') {
        await showExtracted(content, vscode.Uri.parse(args[0] as string));
      } else if (args[2] === 'runPass' && content === true) {
        changed.fire();
        await vscode.commands.executeCommand('mir-lsp.showPass');
      }
      return undefined;
    },
    async provideCompletionItem(document, position, context, token, next) {
      const { version } = document;
      const line = document.lineAt(position).text;
      const list = await next(document, position, context, token);
      const range = list instanceof vscode.CompletionList ? list.items[0]?.range : undefined;
      if (!(list instanceof vscode.CompletionList && range instanceof vscode.Range)) return list;
      return fitted(list, line.slice(range.start.character, position.character), document.version !== version);
    },
    async provideCodeActions(document, range, context, token, next) {
      const actions = await next(document, range, context, token);
      // The light bulb's menu would leave out the source actions.
      for (const action of context.only ? [] : (actions ?? [])) {
        if (action instanceof vscode.CodeAction && action.kind?.intersects(vscode.CodeActionKind.Source))
          action.kind = vscode.CodeActionKind.Empty;
      }
      return actions;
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
}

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

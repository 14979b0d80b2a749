// The pages of dumps on disk, as a read-only file system. VS Code opens the tabs of such a one again after a reload.

import * as vscode from 'vscode';
import { type Dumps, isPageOf, parsePage } from './dumps';
import { PAGE_SCHEME } from './language';
import type { Server } from './server';
import { reason } from './text';

export function servePages(context: vscode.ExtensionContext, server: Server, dumps: Dumps): void {
  const changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  let mtime = Date.now();
  const refuse = (): never => {
    throw vscode.FileSystemError.NoPermissions();
  };
  /** A failure is the page's text: VS Code would otherwise keep showing what the dump no longer holds. */
  const text = async (uri: vscode.Uri): Promise<string> => {
    try {
      const { dump, ...page } = parsePage(uri);
      await dumps.functions(dump);
      return await server.askDump('mir/dumpPage', dump, page);
    } catch (error) {
      return `# ${reason(error).replaceAll(/\s+/g, ' ')}`;
    }
  };
  const provider: vscode.FileSystemProvider = {
    onDidChangeFile: changed.event,
    watch: () => vscode.Disposable.from(),
    stat: ({ path }) => {
      const type = path.endsWith('.mir') ? vscode.FileType.File : vscode.FileType.Directory;
      return { type, ctime: 0, mtime, size: 0 };
    },
    readFile: async (uri) => Buffer.from(await text(uri)),
    readDirectory: () => [],
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
  context.subscriptions.push(
    changed,
    vscode.workspace.registerFileSystemProvider(PAGE_SCHEME, provider, { isReadonly: true, isCaseSensitive: true }),
    dumps.onDidRewrite((dump) => {
      mtime = Date.now();
      const pages = vscode.workspace.textDocuments.filter(({ uri }) => isPageOf(uri, dump));
      changed.fire(pages.map(({ uri }) => ({ type: vscode.FileChangeType.Changed, uri })));
    }),
  );
}

// Dumps that the server reads from disk. Each function's printings are a page, or several if need be.

import { unwatchFile, watchFile } from 'node:fs';
import { stat } from 'node:fs/promises';
import { posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { KeptSet } from './kept';
import { PAGE_SCHEME } from './language';
import type { DumpedFunction } from './protocol';
import type { Server } from './server';
import { withoutLinks } from './text';

/** Polling also sees a file that is replaced, or lies outside the workspace. */
const POLL_MS = 1000;
const TITLE_LENGTH = 60;

export interface Page {
  dump: vscode.Uri;
  function: string;
  /** From 0. */
  page: number;
}

/** Where a function's printings are: in an open dump, or on a page of one on disk. */
export type Source = vscode.TextDocument | Page;

interface Dump {
  functions: Promise<DumpedFunction[]>;
  unwatch(): void;
}

export function pageUri({ dump, function: name, page }: Page, demangled: string | null): vscode.Uri {
  const title = (demangled ?? name).replaceAll(/[/\\]/g, '_').slice(0, TITLE_LENGTH);
  const path = `/${posix.basename(dump.path)}/${title}${page > 0 ? ` (${page + 1})` : ''}.mir`;
  return vscode.Uri.from({ scheme: PAGE_SCHEME, path, query: JSON.stringify([dump.fsPath, name, page]) });
}

export function pageOf(uri: vscode.Uri): Page | undefined {
  return uri.scheme === PAGE_SCHEME ? parsePage(uri) : undefined;
}

export function parsePage(uri: vscode.Uri): Page {
  const [path, name, page] = JSON.parse(uri.query) as [string, string, number];
  return { dump: vscode.Uri.file(path), function: name, page };
}

export class Dumps {
  private readonly dumps = new Map<string, Dump>();
  /** The paths of those that the user has not closed. After a reload each is read only once it is looked at. */
  private readonly browsed: KeptSet;
  private readonly rewritten = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidRewrite = this.rewritten.event;
  private readonly listChanged = new vscode.EventEmitter<void>();
  /** Fires when a dump is opened, closed or read again. */
  readonly onDidChangeList = this.listChanged.event;

  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    this.browsed = new KeptSet(context.workspaceState, 'browsedDumps.1');
    context.subscriptions.push(this.rewritten, this.listChanged, {
      dispose: () => this.dumps.forEach((dump) => dump.unwatch()),
    });
  }

  get all(): vscode.Uri[] {
    return this.browsed.all.map((path) => vscode.Uri.file(path));
  }

  /** Opens the dump, unless it is open. */
  functions(uri: vscode.Uri): Promise<DumpedFunction[]> {
    return (this.dumps.get(uri.fsPath) ?? this.open(uri)).functions;
  }

  /** Undefined if the function has no such page. */
  async document(page: Source): Promise<vscode.TextDocument | undefined> {
    if (!('dump' in page)) return page;
    const found = (await this.functions(page.dump)).find(({ name }) => name === page.function);
    return found?.pages?.[page.page] && vscode.workspace.openTextDocument(pageUri(page, found.demangled));
  }

  async close(uri: vscode.Uri): Promise<void> {
    this.dumps.get(uri.fsPath)?.unwatch();
    this.dumps.delete(uri.fsPath);
    this.browsed.set(uri.fsPath, false);
    this.listChanged.fire();
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    await vscode.window.tabGroups.close(
      tabs.filter(({ input }) => input instanceof vscode.TabInputText && isPageOf(input.uri, uri)),
    );
    if (!this.server.absence) await this.server.askDump('mir/closeDump', uri);
  }

  private open(uri: vscode.Uri): Dump {
    let changes = 0;
    const reread = async (): Promise<void> => {
      const change = ++changes;
      await untilWritten(uri.fsPath);
      if (change !== changes || this.dumps.get(uri.fsPath) !== dump) return;
      dump.functions = this.index(uri);
      this.listChanged.fire();
      this.rewritten.fire(uri);
    };
    const listener = (): void => void reread();
    watchFile(uri.fsPath, { interval: POLL_MS }, listener);
    const dump: Dump = { functions: this.index(uri), unwatch: () => unwatchFile(uri.fsPath, listener) };
    this.dumps.set(uri.fsPath, dump);
    this.browsed.set(uri.fsPath, true);
    this.listChanged.fire();
    return dump;
  }

  private async index(uri: vscode.Uri): Promise<DumpedFunction[]> {
    const title = withoutLinks(`Indexing ${posix.basename(uri.path)}`);
    return vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, (progress) => {
      let shown = 0;
      return this.server.askDump('mir/openDump', uri, {}, (percentage) => {
        progress.report({ increment: percentage - shown });
        shown = percentage;
      });
    });
  }
}

export function isPageOf(uri: vscode.Uri, dump: vscode.Uri): boolean {
  return pageOf(uri)?.dump.fsPath === dump.fsPath;
}

/** llc may take minutes to write a dump, and reading each stage of that would be wasted. */
async function untilWritten(path: string): Promise<void> {
  const modified = (): Promise<number | undefined> =>
    stat(path).then(
      ({ mtimeMs }) => mtimeMs,
      () => undefined,
    );
  for (let seen = await modified(); ;) {
    await sleep(POLL_MS);
    const now = await modified();
    if (now === seen) return;
    seen = now;
  }
}

// Keeps each file's chosen baseline and its pin, which the server forgets when the file is closed or it restarts.

import { createHash } from 'node:crypto';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as vscode from 'vscode';
import type { Status } from './protocol';
import type { Server } from './server';
import { declarations, plain } from './settings';
import { reason } from './text';

interface Kept {
  version: 1;
  kind?: string;
  pinned?: string;
}

export class Baselines {
  private readonly folder: string;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    this.folder = join((context.storageUri ?? context.globalStorageUri).fsPath, 'baselines');
    const log = (error: unknown): void => server.log.warn(reason(error));
    context.subscriptions.push(
      server.onDidOpen((document) => void this.restore(document).catch(log)),
      vscode.workspace.onDidCloseTextDocument(({ isUntitled, isClosed, uri }) => {
        // The next unsaved buffer gets the same name. A change of language fires this too, and closes nothing.
        if (isUntitled && isClosed) void rm(this.path(uri), { force: true }).catch(log);
      }),
      vscode.workspace.onWillRenameFiles((event) => {
        const moves = event.files.map(({ oldUri, newUri }) => rename(this.path(oldUri), this.path(newUri)));
        event.waitUntil(Promise.allSettled(moves));
      }),
    );
  }

  async choose(document: vscode.TextDocument, status: Status | null | undefined): Promise<void> {
    const setting = declarations(this.context).get('cost.baseline');
    const rows = (setting?.enum ?? []).map((kind, index) => ({
      label: kind,
      description: kind === status?.baseline ? 'in use' : '',
      detail: plain(setting?.markdownEnumDescriptions?.[index] ?? ''),
    }));
    const choice = await vscode.window.showQuickPick(rows, { title: "Measure this file's cost deltas from" });
    if (!choice) return;
    await this.keep(document.uri, { kind: choice.label });
    await this.server.command('setBaseline', document, choice.label);
  }

  async pin(document: vscode.TextDocument): Promise<void> {
    const pinned = document.getText();
    const kept = this.keep(document.uri, { kind: 'pinned', pinned });
    await Promise.all([this.server.command('pinBaseline', document, pinned), kept]);
  }

  private async restore(document: vscode.TextDocument): Promise<void> {
    const { kind, pinned } = await this.read(document.uri);
    if (pinned !== undefined) await this.server.command('pinBaseline', document, pinned);
    if (kind) await this.server.command('setBaseline', document, kind);
  }

  /** The file is replaced in one step, since a reload may end this process at any time. */
  private async keep(uri: vscode.Uri, change: Partial<Kept>): Promise<void> {
    const path = this.path(uri);
    await mkdir(this.folder, { recursive: true });
    await writeFile(`${path}.new`, JSON.stringify({ ...(await this.read(uri)), ...change }));
    await rename(`${path}.new`, path);
  }

  private read(uri: vscode.Uri): Promise<Kept> {
    return readFile(this.path(uri), 'utf8')
      .then((text) => JSON.parse(text) as Kept)
      .catch(() => ({ version: 1 }));
  }

  private path(uri: vscode.Uri): string {
    return join(this.folder, `${createHash('sha256').update(uri.toString()).digest('hex')}.json`);
  }
}

// Keeps each open file's chosen baseline and its pin, which the server loses when it restarts or the window reloads.

import { createHash } from 'node:crypto';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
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
      vscode.workspace.onDidCloseTextDocument((document) => void rm(this.path(document), { force: true }).catch(log)),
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
    await this.keep(document, { kind: choice.label });
    await this.server.command('setBaseline', document, choice.label);
  }

  async pin(document: vscode.TextDocument): Promise<void> {
    const pinned = document.getText();
    await Promise.all([this.server.command('pinBaseline', document), this.keep(document, { kind: 'pinned', pinned })]);
  }

  private async restore(document: vscode.TextDocument): Promise<void> {
    const { kind, pinned } = await this.read(document);
    if (pinned !== undefined) await this.server.command('pinBaseline', document, pinned);
    if (kind) await this.server.command('setBaseline', document, kind);
  }

  private async keep(document: vscode.TextDocument, change: Partial<Kept>): Promise<void> {
    await mkdir(this.folder, { recursive: true });
    await writeFile(this.path(document), JSON.stringify({ ...(await this.read(document)), ...change }));
  }

  private read(document: vscode.TextDocument): Promise<Kept> {
    return readFile(this.path(document), 'utf8').then(
      (text) => JSON.parse(text) as Kept,
      () => ({ version: 1 }),
    );
  }

  private path(document: vscode.TextDocument): string {
    return join(this.folder, `${createHash('sha256').update(document.uri.toString()).digest('hex')}.json`);
  }
}

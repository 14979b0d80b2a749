// The commands that choose the cost baseline and the hint families. Their lists come from the manifest.

import * as vscode from 'vscode';
import type { Status } from './protocol';
import type { Server } from './server';
import { change, declarations, settings } from './settings';

export async function chooseBaseline(
  context: vscode.ExtensionContext,
  server: Server,
  document: vscode.TextDocument,
  status: Status | null | undefined,
): Promise<void> {
  const setting = declarations(context).get('cost.baseline');
  const rows = (setting?.enum ?? []).map((kind, index) => ({
    label: kind,
    description: kind === status?.baseline ? 'in use' : '',
    detail: plain(setting?.markdownEnumDescriptions?.[index] ?? ''),
  }));
  const choice = await vscode.window.showQuickPick(rows, { title: "Measure this file's cost deltas from" });
  if (choice) await server.command('setBaseline', document, choice.label);
}

export async function toggleHints(context: vscode.ExtensionContext): Promise<void> {
  const rows = [...declarations(context)]
    .filter(([name]) => name.startsWith('hints.'))
    .map(([name, { markdownDescription }]) => ({
      name,
      label: name.slice('hints.'.length),
      description: plain(markdownDescription),
      picked: settings().get(name, false),
    }));
  const chosen = await vscode.window.showQuickPick(rows, { title: 'Hint families', canPickMany: true });
  if (!chosen) return;
  for (const row of rows.filter((row) => row.picked !== chosen.includes(row))) await change(row.name, !row.picked);
}

function plain(markdown: string): string {
  return markdown.replaceAll('`', '');
}

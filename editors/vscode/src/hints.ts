// The command that switches the families of hints. Their list comes from the manifest.

import * as vscode from 'vscode';
import { change, declarations, plain, settings } from './settings';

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

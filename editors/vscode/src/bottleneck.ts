// Marks the lines that make the bottleneck of the loop under the cursor.

import * as vscode from 'vscode';
import type { Focus } from './focus';
import type { Server } from './server';
import { SECTION, settings } from './settings';
import { reason } from './text';

export function markBottleneck(context: vscode.ExtensionContext, server: Server, focus: Focus): void {
  const color = new vscode.ThemeColor('charts.orange');
  const style = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    borderColor: color,
    borderStyle: 'solid',
    borderWidth: '0 0 0 2px',
    after: { color, margin: '0 0 0 1.5em', fontStyle: 'italic' },
  });
  let shownKey: string | undefined;
  let pending = new vscode.CancellationTokenSource();

  const update = async (): Promise<void> => {
    const { place, editor } = focus;
    const region = settings().get<boolean>('editor.markBottleneck') ? (place?.status?.region ?? null) : null;
    const key = JSON.stringify([place?.key, region, editor?.viewColumn]);
    if (key === shownKey) return;
    shownKey = key;
    pending.cancel();
    const { token } = (pending = new vscode.CancellationTokenSource());
    const marks =
      place && region !== null ? await server.ask('mir/bottleneck', place.document, place.position, token) : null;
    if (token.isCancellationRequested) return;
    // With that family on, the hints have the words already.
    const hasWords = !settings().get<boolean>('hints.bottlenecks');
    const decorations = (marks ?? []).map(({ line, label }) => ({
      range: new vscode.Range(line, 0, line, 0),
      renderOptions: hasWords ? { after: { contentText: label } } : {},
    }));
    for (const visible of vscode.window.visibleTextEditors)
      visible.setDecorations(style, visible === editor ? decorations : []);
  };
  const refresh = (): void => void update().catch((error: unknown) => server.log.error(reason(error)));
  const renew = (): void => {
    shownKey = undefined;
    refresh();
  };
  context.subscriptions.push(
    style,
    focus.onDidChange(refresh),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration(SECTION) && renew()),
  );
}

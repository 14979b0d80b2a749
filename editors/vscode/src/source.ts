// Highlights a source line and its machine instructions together, from whichever has the cursor.

import * as vscode from 'vscode';
import type { Focus } from './focus';
import type { SourceLines } from './protocol';
import type { Server } from './server';
import { SECTION, settings } from './settings';
import { reason } from './text';

export function linkSource(context: vscode.ExtensionContext, server: Server, focus: Focus): void {
  const color = new vscode.ThemeColor('editor.wordHighlightStrongBackground');
  const style = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: color,
    overviewRulerColor: color,
  });
  let known: { key: string; lines: Promise<SourceLines[] | null> } | undefined;
  let turn = 0;

  const update = async (): Promise<void> => {
    const own = ++turn;
    const { place, editor } = focus;
    const others = vscode.window.visibleTextEditors.filter((it) => it !== editor && it.document.uri.scheme === 'file');
    const marks = new Map<vscode.TextEditor, number[]>();
    // Nothing is asked unless another file is in sight.
    if (place && editor && others.length > 0 && settings().get<boolean>('editor.highlightSource')) {
      if (known?.key !== place.key)
        known = { key: place.key, lines: server.ask('mir/sources', place.document, place.position) };
      const lines = (await known.lines) ?? [];
      const isIn = (source: vscode.TextEditor, { uri }: SourceLines): boolean =>
        vscode.Uri.parse(uri).fsPath === source.document.uri.fsPath;
      const active = others.find((it) => it === vscode.window.activeTextEditor);
      const cursor = (active ?? editor).selection.active.line;
      const chosen = lines.filter((it) =>
        active ? it.line === cursor && isIn(active, it) : it.own.includes(cursor) || it.inlined.includes(cursor),
      );
      for (const source of others)
        marks.set(source, chosen.flatMap((it) => (isIn(source, it) ? [it.line] : [])));
      const shown = chosen.filter((it) => others.some((source) => isIn(source, it)));
      const siblings = shown.find((it) => it.own.includes(cursor))?.own ?? [];
      marks.set(editor, active ? shown.flatMap((it) => [...it.own, ...it.inlined]) : [...siblings]);
    }
    if (own !== turn) return;
    for (const visible of vscode.window.visibleTextEditors) {
      const ranges = (marks.get(visible) ?? []).sort((a, b) => a - b).map((line) => new vscode.Range(line, 0, line, 0));
      visible.setDecorations(style, ranges);
      const isInSight = ranges.some((range) => visible.visibleRanges.some((it) => it.contains(range)));
      if (ranges[0] && !isInSight && visible !== vscode.window.activeTextEditor)
        visible.revealRange(ranges[0], vscode.TextEditorRevealType.InCenter);
    }
  };
  const refresh = (): void => void update().catch((error: unknown) => server.log.error(reason(error)));
  context.subscriptions.push(
    style,
    focus.onDidChange(refresh),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => textEditor !== focus.editor && refresh()),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration(SECTION) && refresh()),
  );
}

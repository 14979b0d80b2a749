// The entry point: puts the parts together and registers the commands.

import * as vscode from 'vscode';
import { chooseBaseline, toggleHints } from './choices';
import { Focus, type Place } from './focus';
import { recogniseByContent } from './language';
import { Layouts } from './layouts';
import { Panel } from './panel';
import { Server } from './server';
import { chooseTarget, showTarget } from './target';
import { graphView, historyView } from './views';

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server(context));
  const focus = new Focus(context, server);
  const layouts = new Layouts(context.asAbsolutePath('dist/layout-worker.js'));
  const graph = new Panel(context, focus, graphView(server, layouts));
  const history = new Panel(context, focus, historyView(server));
  recogniseByContent(context);
  showTarget(context, server, focus);

  const place = (): Place => {
    if (!focus.place) throw new Error('Open a Machine IR file first.');
    return focus.place;
  };
  const commands: Record<string, () => unknown> = {
    showGraph: () => graph.show(),
    showHistory: () => history.show(),
    chooseTarget: () => chooseTarget(focus.place?.status),
    chooseBaseline: () => chooseBaseline(context, server, place()),
    pin: () => server.command('pinBaseline', place().document),
    toggleHints: () => toggleHints(context),
    restart: () => server.restart(),
    showLog: () => server.log.show(),
  };
  context.subscriptions.push(
    layouts,
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(`mir-lsp.${name}`, run)),
    focus.onDidChange(() => {
      void vscode.commands.executeCommand('setContext', 'mir-lsp.hasFile', focus.place !== undefined);
      void vscode.commands.executeCommand('setContext', 'mir-lsp.isDump', focus.place?.status?.isDump);
    }),
  );
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}

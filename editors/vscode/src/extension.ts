// The entry point: puts the parts together and registers the commands.

import * as vscode from 'vscode';
import { Baselines } from './baselines';
import { markBottleneck } from './bottleneck';
import { Compiler } from './compile';
import { offerConditions } from './completion';
import { Dumps, type Source } from './dumps';
import { Explorer } from './explorer';
import { Focus } from './focus';
import { toggleHints } from './hints';
import { recogniseByContent } from './language';
import { noticeLargeFiles } from './large';
import { Layouts } from './layouts';
import { openExample, openManual } from './learning';
import { describeLlvm, offerLlvm } from './llvm';
import { GO_TO, linkedDocument } from './middleware';
import { servePages } from './pages';
import { Panel } from './panel';
import { keepPlaces } from './places';
import { offerSettings } from './quick-fixes';
import { Server } from './server';
import { linkSource } from './source';
import { chooseTarget, showTarget } from './target';
import { type Node, PassTree, SHOW_PRINTING } from './tree';
import { graphView, historyView, passView, timelineView } from './views';

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server(context));
  const focus = new Focus(context, server);
  const layouts = new Layouts(context.asAbsolutePath('dist/layout-worker.js'));
  const graph = new Panel(context, focus, graphView(server, layouts));
  const history = new Panel(context, focus, historyView(server));
  const pass = new Panel(context, focus, passView(server));
  const timeline = new Panel(context, focus, timelineView(server));
  const dumps = new Dumps(context, server);
  const explorer = new Explorer(server, focus, dumps);
  const compiler = new Compiler(server, focus, dumps, explorer);
  new PassTree(context, server, focus, dumps);
  const baselines = new Baselines(context, server);
  servePages(context, server, dumps);
  keepPlaces(context, server, focus);
  offerSettings(context);
  offerLlvm(context, server);
  recogniseByContent(context);
  noticeLargeFiles(context);
  showTarget(context, server, focus);
  markBottleneck(context, server, focus);
  linkSource(context, server, focus);

  const editor = (): vscode.TextEditor => {
    if (!focus.inFront) throw new Error('Bring a Machine IR file to the front first.');
    return focus.inFront;
  };
  const author = (job: string) => (): Promise<void> => {
    const { line, character } = editor().selection.active;
    return server.command('author', editor().document, { line, character }, job);
  };
  const jobs = ['extract', 'extractInput', 'simplify', 'dropIr', 'runTest', 'runPass', 'updateChecks'];
  const commands: Record<string, (...args: never[]) => unknown> = {
    showMachineIr: () => compiler.show(),
    dumpAgain: () => compiler.again(),
    showGraph: () => graph.show(),
    showHistory: () => history.show(),
    showTimeline: () => timeline.show(),
    showPass: () => pass.show(),
    nextPass: () => explorer.stepPass(editor, true),
    previousPass: () => explorer.stepPass(editor, false),
    nextChange: () => explorer.move(editor, 'nextChange'),
    previousChange: () => explorer.move(editor, 'previousChange'),
    firstDifference: () => explorer.move(editor, 'firstDifference'),
    ...Object.fromEntries(jobs.map((job) => [job, author(job)])),
    describe: () => describeLlvm(server),
    openDump: (from?: vscode.Uri | Node) => explorer.openDump(from instanceof vscode.Uri ? from : from?.dump),
    closeDump: ({ dump }: Node) => dump && dumps.close(dump),
    chooseTarget: () => chooseTarget(focus.place?.status),
    chooseBaseline: () => baselines.choose(editor().document, focus.place?.status),
    pin: () => baselines.pin(editor().document),
    toggleHints: () => toggleHints(context),
    openExample: (name: string, line?: number) => openExample(context, name, line),
    openManual: () => openManual(context),
    restart: () => server.restart(),
    showLog: () => server.log.show(),
  };
  context.subscriptions.push(
    layouts,
    offerConditions(),
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(`mir-lsp.${name}`, run)),
    vscode.commands.registerCommand(GO_TO, (encoded: string, line: number) => {
      const document = linkedDocument(encoded);
      return document && focus.reveal(line, document);
    }),
    vscode.commands.registerCommand(SHOW_PRINTING, async (source: Source, line: number) => {
      await explorer.show(source, line);
      pass.show();
    }),
    focus.onDidChange(() => {
      const hasFile = focus.inFront !== undefined;
      void vscode.commands.executeCommand('setContext', 'mir-lsp.hasFile', hasFile);
      void vscode.commands.executeCommand('setContext', 'mir-lsp.isDump', hasFile && focus.place?.status?.isDump);
      void vscode.commands.executeCommand('setContext', 'mir-lsp.isDumped', hasFile && focus.place?.status?.isDumped);
    }),
  );
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}

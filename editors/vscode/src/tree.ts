// The tree of dumps, their functions and the passes that changed each.

import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { Dumps, Source } from './dumps';
import type { Focus } from './focus';
import { KeptSet } from './kept';
import { PAGE_SCHEME } from './language';
import { folded, passName, runName, type Step } from './passes';
import type { DumpedFunction } from './protocol';
import type { Server } from './server';
import { reason } from './text';

export const SHOW_PRINTING = 'mir-lsp.showPrinting';

const VIEW = 'mir-lsp.passes';

export interface Node extends Omit<vscode.TreeItem, 'collapsibleState'> {
  children?: () => Promise<Node[]>;
  /** On the root of a dump that is read from disk. */
  dump?: vscode.Uri;
}

export class PassTree implements vscode.TreeDataProvider<Node> {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  /** The dump that was last in an editor. */
  private open: vscode.TextDocument | undefined;
  private shownKey = '';
  /** The ids of the roots that the user has folded, of the other nodes that they have unfolded, and of the view in sight. */
  private readonly toggled: KeptSet;
  /** VS Code does not bring back a view that has nothing to show as the window loads. */
  private wasInSight: boolean;

  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
    private readonly focus: Focus,
    private readonly dumps: Dumps,
  ) {
    this.toggled = new KeptSet(context.workspaceState, 'toggledNodes.1');
    this.wasInSight = this.toggled.has(VIEW);
    const view = vscode.window.createTreeView(VIEW, { treeDataProvider: this, showCollapseAll: true });
    context.subscriptions.push(
      this.changed,
      view,
      view.onDidChangeVisibility(({ visible }) => this.toggled.set(VIEW, visible)),
      view.onDidExpandElement(({ element }) => this.toggled.set(element.id ?? '', !isRoot(element))),
      view.onDidCollapseElement(({ element }) => this.toggled.set(element.id ?? '', isRoot(element))),
      focus.onDidChange(() => this.follow()),
      server.onDidChange(() => this.refresh()),
      dumps.onDidChangeList(() => this.refresh()),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document.uri.scheme === PAGE_SCHEME) this.refresh();
      }),
    );
    this.refresh();
  }

  getTreeItem(node: Node): vscode.TreeItem {
    const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
    const isUnfolded = isRoot(node) !== this.toggled.has(node.id ?? '');
    return Object.assign(new vscode.TreeItem('', !node.children ? None : isUnfolded ? Expanded : Collapsed), node);
  }

  /** Each id is the path from the root, so what is unfolded stays so when the tree is refreshed. */
  async getChildren(parent?: Node): Promise<Node[]> {
    const nodes = await (parent?.children?.() ?? Promise.resolve(this.roots())).catch((error: unknown): Node[] => [
      { label: reason(error), iconPath: new vscode.ThemeIcon('warning') },
    ]);
    return nodes.map((node, index) => ({ ...node, id: `${parent?.id ?? ''}\n${node.id ?? index}` }));
  }

  private follow(): void {
    const { place } = this.focus;
    if (place?.status?.isDump && place.document.uri.scheme !== PAGE_SCHEME) this.open = place.document;
    if (this.open?.isClosed) this.open = undefined;
    const key = JSON.stringify([this.open?.uri.toString(), this.open?.version]);
    if (key !== this.shownKey) this.refresh();
    this.shownKey = key;
  }

  private refresh(): void {
    this.changed.fire(undefined);
    void this.offer(this.roots().length > 0);
  }

  private async offer(hasDumps: boolean): Promise<void> {
    await vscode.commands.executeCommand('setContext', 'mir-lsp.hasDumps', hasDumps);
    if (!hasDumps || !this.wasInSight) return;
    this.wasInSight = false;
    await vscode.commands.executeCommand(`${VIEW}.focus`, { preserveFocus: true });
  }

  private roots(): Node[] {
    const root = (uri: vscode.Uri): Node => ({ id: uri.toString(), label: posix.basename(uri.path), resourceUri: uri });
    const roots = this.dumps.all.map((dump): Node => ({
      ...root(dump),
      dump,
      contextValue: 'dump',
      children: async () => (await this.dumps.functions(dump)).map((found) => this.pagedFunction(dump, found)),
    }));
    const { open } = this;
    if (!open || this.dumps.all.some((dump) => dump.toString() === open.uri.toString())) return roots;
    const children = async (): Promise<Node[]> => {
      const functions = await this.server.ask('mir/functions', open, new vscode.Position(0, 0));
      return (functions ?? []).map((found) => ({
        ...describe(found),
        children: () => this.passes(open, found.line ?? 0),
      }));
    };
    return [{ ...root(open.uri), children }, ...roots];
  }

  private pagedFunction(dump: vscode.Uri, found: DumpedFunction): Node {
    const pages = (found.pages ?? []).map((ends, page) => ({
      label: ends.join(' to '),
      children: () => this.passes({ dump, function: found.name, page }, 0),
    }));
    return { ...describe(found), children: pages.length > 1 ? () => Promise.resolve(pages) : pages[0]?.children };
  }

  /** `line` is in the function's first printing. */
  private async passes(source: Source, line: number): Promise<Node[]> {
    const document = await this.dumps.document(source);
    if (!document) return [];
    const position = new vscode.Position(line, 0);
    const [ir, passes] = await Promise.all([
      this.server.ask('mir/irHistory', document, position),
      this.server.ask('mir/history', document, position),
    ]);
    const irNodes = (ir ?? []).map(({ pass, caption, line }) => ({
      label: pass,
      description: caption,
      command: opening(source, line),
    }));
    const group = { label: 'LLVM IR', description: `${irNodes.length} printings`, children: () => Promise.resolve(irNodes) };
    return [...(irNodes.length > 0 ? [group] : []), ...stepNodes(source, folded(passes ?? []))];
  }
}

function isRoot(node: Node): boolean {
  return node.resourceUri !== undefined;
}

function describe({ name, demangled }: DumpedFunction): Node {
  return { id: name, label: demangled ?? name, tooltip: name, iconPath: new vscode.ThemeIcon('symbol-function') };
}

/** Each run of idle passes is one node. */
function stepNodes(source: Source, steps: Step[]): Node[] {
  const runs: Step[][] = [];
  for (const step of steps) {
    const last = runs.at(-1);
    if (step.pass.idle && last?.[0]?.pass.idle) last.push(step);
    else runs.push([step]);
  }
  return runs.flatMap((run): Node[] => {
    const nodes = run.map((step) => stepNode(source, step));
    const description = `${run.length} idle ${run.length > 1 ? 'passes' : 'pass'}`;
    const tooltip = run.map(({ pass }) => runName(pass)).join('\n');
    return run[0]?.pass.idle ? [{ label: '', description, tooltip, children: () => Promise.resolve(nodes) }] : nodes;
  });
}

function opening(source: Source, line: number): vscode.Command {
  return { title: 'Open', command: SHOW_PRINTING, arguments: [source, line] };
}

function stepNode(source: Source, { pass, parts }: Step): Node {
  const caption = pass.lost ? `${pass.caption} · ${pass.lost}` : pass.caption;
  const node: Node = { label: runName(pass), description: caption, tooltip: `${passName(pass)}\n${caption}` };
  if (pass.behaviour === 'differs') node.iconPath = new vscode.ThemeIcon('error', new vscode.ThemeColor('charts.red'));
  if (parts.length === 0) return { ...node, command: opening(source, pass.line) };
  const steps = parts.map((part) => ({ pass: part, parts: [] }));
  return { ...node, children: () => Promise.resolve(stepNodes(source, steps)) };
}

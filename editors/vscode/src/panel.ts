// A view beside the text that follows the cursor and the edits.

import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { Focus, Place } from './focus';
import type { FromView, ToView } from './messages';
import type { Status } from './protocol';
import { reason } from './text';

/** How long old content may stand while the new is computed. */
const PATIENCE_MS = 1500;

export interface View<Content> {
  /** The name of its script. */
  name: string;
  title: string;
  /** It shows one loop or block, and not the whole function. */
  followsRegion?: boolean;
  /** What to draw, or a notice that says why there is nothing. */
  load(place: Place, status: Status, token: vscode.CancellationToken): Promise<Content | string>;
}

export class Panel<Content extends object> {
  private panel: vscode.WebviewPanel | undefined;
  private shownKey: string | undefined;
  private pending = new vscode.CancellationTokenSource();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly focus: Focus,
    private readonly view: View<Content>,
  ) {
    context.subscriptions.push(
      focus.onDidChange(() => void this.update()),
      vscode.window.registerWebviewPanelSerializer(`mir-lsp.${view.name}`, {
        deserializeWebviewPanel: (panel) => Promise.resolve(panel).then(() => this.adopt(panel)),
      }),
    );
  }

  show(): void {
    const where = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    if (this.panel) this.panel.reveal(undefined, true);
    else this.adopt(vscode.window.createWebviewPanel(`mir-lsp.${this.view.name}`, this.view.title, where));
  }

  /** Takes a new panel, or one that was open before the window was reloaded. */
  private adopt(panel: vscode.WebviewPanel): void {
    this.panel?.dispose();
    const folder = vscode.Uri.joinPath(this.context.extensionUri, 'dist');
    panel.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [folder] };
    panel.webview.onDidReceiveMessage((message: FromView) => {
      if (message.type === 'reveal') {
        void this.focus.reveal(message.line);
      } else if (message.type === 'step') {
        void vscode.commands.executeCommand(message.isLater ? 'mir-lsp.nextPass' : 'mir-lsp.previousPass');
      } else {
        // The page is loaded afresh each time that its tab comes to the front.
        this.shownKey = undefined;
        void this.update();
      }
    });
    panel.onDidDispose(() => {
      this.pending.cancel();
      this.panel = undefined;
    });
    panel.webview.html = page(panel.webview, folder, this.view.name);
    this.panel = panel;
  }

  private async update(): Promise<void> {
    if (!this.panel?.visible) return;
    const { place } = this.focus;
    if (place) this.post({ type: 'cursor', line: place.position.line });
    const key = place && `${place.key} ${this.view.followsRegion ? place.status?.region : ''}`;
    if (key !== undefined && key === this.shownKey) return;
    this.shownKey = key;
    this.panel.title = place ? `${this.view.title}: ${posix.basename(place.document.uri.path)}` : this.view.title;
    this.pending.cancel();
    const { token } = (this.pending = new vscode.CancellationTokenSource());
    const timer = setTimeout(() => {
      if (!token.isCancellationRequested) this.post({ type: 'notice', text: 'Working…' });
    }, PATIENCE_MS);
    const content = place?.status
      ? await this.view.load(place, place.status, token).catch(reason)
      : (place?.absence ?? 'Open a Machine IR file.');
    clearTimeout(timer);
    if (token.isCancellationRequested) return;
    this.post(typeof content === 'string' ? { type: 'notice', text: content } : { type: 'content', content });
  }

  private post(message: ToView<Content>): void {
    void this.panel?.webview.postMessage(message);
  }
}

/** Nothing from the user's file is in here: it arrives in messages, and becomes text nodes. */
function page(webview: vscode.Webview, folder: vscode.Uri, script: string): string {
  const nonce = randomUUID();
  const address = (file: string): string => webview.asWebviewUri(vscode.Uri.joinPath(folder, file)).toString();
  const policy = `default-src 'none'; base-uri 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <link rel="stylesheet" href="${address('views.css')}">
  </head>
  <body><script nonce="${nonce}" src="${address(`${script}.js`)}"></script></body>
</html>`;
}

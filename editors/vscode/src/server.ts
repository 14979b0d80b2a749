// Finds, starts and talks to the language server.

import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { homedir } from 'node:os';
import * as path from 'node:path';
import { promisify } from 'node:util';
import * as vscode from 'vscode';
import * as lsp from 'vscode-languageclient/node';
import { isServed, LANGUAGE, SCHEMES } from './language';
import { middleware } from './middleware';
import type { Answers, DumpAnswers, MadeDump, Move } from './protocol';
import { SECTION, settings } from './settings';
import { reason, withoutLinks } from './text';

const PATH_SETTING = `${SECTION}.server.path`;
const NEVER: vscode.CancellationToken = lsp.CancellationToken.None;

export class Server {
  readonly log = vscode.window.createOutputChannel('LLVM Machine IR', { log: true });
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when answers may have changed though no text has. */
  readonly onDidChange = this.changed.event;
  private readonly opened = new vscode.EventEmitter<vscode.TextDocument>();
  /** Fires when the server has been given a document, also after a restart. */
  readonly onDidOpen = this.opened.event;
  private client: lsp.LanguageClient | undefined;
  /** Starts and stops take turns. It is undefined until the first Machine IR file is opened. */
  private turn: Promise<void> | undefined;
  private pendingStarts = 0;

  constructor(private readonly context: vscode.ExtensionContext) {
    const startFor = (document: vscode.TextDocument): void => {
      if (isServed(document) && !this.turn) void this.restart();
    };
    context.subscriptions.push(
      this.log,
      this.changed,
      this.opened,
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.turn && void this.restart()),
      vscode.workspace.onDidOpenTextDocument(startFor),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration(PATH_SETTING) && this.turn) void this.restart();
        else if (change.affectsConfiguration(SECTION)) void this.sendSettings();
      }),
    );
    vscode.workspace.textDocuments.forEach(startFor);
  }

  /** Why the server cannot answer, if it cannot. */
  get absence(): string | undefined {
    if (this.client?.isRunning()) return undefined;
    return this.pendingStarts > 0 || this.client?.state === lsp.State.Starting
      ? 'The server is starting…'
      : 'The server is not running. "MIR: Restart Server" starts it.';
  }

  restart(): Promise<void> {
    this.pendingStarts++;
    this.turn = this.stop()
      .then(() => this.start())
      .finally(() => this.pendingStarts--)
      .catch((error: unknown) => void this.explain(error));
    return this.turn;
  }

  async stop(): Promise<void> {
    await this.turn;
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => this.log.warn(reason(error)));
  }

  /** Asks about the function at `position`. The answer is null if there is none, or no server. */
  async ask<Method extends keyof Answers>(
    method: Method,
    document: vscode.TextDocument,
    position: vscode.Position,
    token = NEVER,
  ): Promise<Answers[Method] | null> {
    while (this.client?.isRunning() && !token.isCancellationRequested) {
      const params = this.client.code2ProtocolConverter.asTextDocumentPositionParams(document, position);
      try {
        return await this.client.sendRequest<Answers[Method] | null>(method, params, token);
      } catch (error) {
        if (!(error instanceof lsp.ResponseError && error.code === lsp.LSPErrorCodes.ContentModified)) throw error;
      }
    }
    return null;
  }

  /** Asks about a dump on disk. `progress` gets percentages while it is read. */
  async askDump<Method extends keyof DumpAnswers>(
    method: Method,
    dump: vscode.Uri,
    page: { function?: string; page?: number } = {},
    progress?: (percentage: number) => void,
  ): Promise<DumpAnswers[Method]> {
    const client = await this.running();
    const workDoneToken = progress && randomUUID();
    const listener = client.onProgress(lsp.WorkDoneProgress.type, workDoneToken ?? randomUUID(), (value) => {
      if (value.kind === 'report') progress?.(value.percentage ?? 0);
    });
    const params = { textDocument: { uri: client.code2ProtocolConverter.asUri(dump) }, workDoneToken, ...page };
    return client.sendRequest<DumpAnswers[Method]>(method, params).finally(() => void listener.dispose());
  }

  /** Runs one of the server's commands, which the language client has registered, on a file. */
  async command(
    name: 'setBaseline' | 'pinBaseline' | 'author',
    document: vscode.TextDocument,
    ...rest: unknown[]
  ): Promise<void> {
    const uri = (await this.running()).code2ProtocolConverter.asUri(document.uri);
    await vscode.commands.executeCommand(`${SECTION}.${name}`, uri, ...rest);
    if (name.endsWith('Baseline')) this.changed.fire();
  }

  /** The line that a move leads to. If there is none, the answer says why. */
  async explore(document: vscode.TextDocument, from: vscode.Position, move: Move): Promise<number | string> {
    const client = await this.running();
    const { code2ProtocolConverter: convert } = client;
    const args = [convert.asUri(document.uri), convert.asPosition(from), move, true];
    return client.sendRequest(lsp.ExecuteCommandRequest.method, { command: `${SECTION}.explore`, arguments: args });
  }

  /** `from` is a source file, or a dump that was made from one. */
  async makeDump(from: vscode.Uri, at: vscode.Position | null, token: vscode.CancellationToken): Promise<MadeDump> {
    const client = await this.running();
    await this.sendSettings();
    const { code2ProtocolConverter: convert } = client;
    const params = { command: `${SECTION}.dump`, arguments: [convert.asUri(from), convert.asPosition(at), true] };
    return client.sendRequest<MadeDump>(lsp.ExecuteCommandRequest.method, params, token);
  }

  private async running(): Promise<lsp.LanguageClient> {
    await (this.turn ?? this.restart());
    if (!this.client?.isRunning()) throw new Error(this.absence);
    return this.client;
  }

  private async start(): Promise<void> {
    const command = this.binary();
    // Windows looks for a bare name in the working folder, which therefore must not be the workspace.
    const options = { cwd: this.context.extensionPath };
    const hidden = { ...options, timeout: 30_000, windowsHide: true };
    const { stdout } = await promisify(execFile)(command, ['--version'], hidden);
    this.log.info(`${command}: ${stdout.trim()}`);
    const client = new lsp.LanguageClient(
      SECTION,
      'LLVM Machine IR',
      { command, options },
      {
        documentSelector: SCHEMES.map((scheme) => ({ language: LANGUAGE, scheme })),
        outputChannel: this.log,
        revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
        markdown: { isTrusted: false, supportHtml: false },
        initializationOptions: { trustedWorkspace: vscode.workspace.isTrusted },
        middleware: middleware(this.opened, this.changed),
      },
    );
    client.onNotification(lsp.ShowMessageNotification.type, ({ message, type }) => {
      if (type === lsp.MessageType.Info) void vscode.window.showInformationMessage(withoutLinks(message));
      else void vscode.window.showWarningMessage(withoutLinks(message));
    });
    // The client also restarts a server that crashes. `start` then waits for the open files to be sent again.
    client.onDidChangeState(({ newState }) => {
      if (newState === lsp.State.Running) void client.start().then(() => this.sendSettings());
      else this.changed.fire();
    });
    this.client = client;
    await client.start();
    // The server asks for this whenever figures change without an edit, as after a commit. It replaces the client's own handler.
    client.onRequest(lsp.InlayHintRefreshRequest.type, () => {
      const feature = client.getFeature(lsp.InlayHintRequest.method);
      const providers = vscode.workspace.textDocuments.map((document) => feature.getProvider(document));
      new Set(providers).forEach((provider) => provider?.onDidChangeInlayHints.fire());
      this.changed.fire();
    });
  }

  /** Sent rather than fetched, so that every later request sees them. */
  private async sendSettings(): Promise<void> {
    if (!this.client?.isRunning()) return;
    await this.client.sendNotification(lsp.DidChangeConfigurationNotification.type, {
      settings: { [SECTION]: vscode.workspace.getConfiguration().get(SECTION) },
    });
    this.changed.fire();
  }

  binary(): string {
    const named = settings()
      .get('server.path', '')
      .trim()
      .replace(/^~(?=[/\\])/, homedir);
    if (!named) return this.context.asAbsolutePath(process.platform === 'win32' ? 'dist/mir-lsp.exe' : 'dist/mir-lsp');
    if (path.isAbsolute(named) || path.basename(named) === named) return named;
    const root = vscode.workspace.workspaceFolders?.[0];
    if (!root || !vscode.workspace.isTrusted) throw new Error(`the relative path ${named} needs a trusted workspace`);
    return path.resolve(root.uri.fsPath, named);
  }

  private async explain(error: unknown): Promise<void> {
    this.log.error(reason(error));
    this.changed.fire();
    const { code, path: file } = error as NodeJS.ErrnoException;
    const cause = code === 'ENOENT' && file ? `${file} does not exist` : reason(error).trim();
    const remedy = settings().get('server.path')
      ? `Correct the setting ${PATH_SETTING}, or clear it to use the bundled server.`
      : `Build the extension on this platform, or install mir-lsp and name it in the setting ${PATH_SETTING}.`;
    if (
      await vscode.window.showErrorMessage(withoutLinks(`Cannot start mir-lsp: ${cause}. ${remedy}`), 'Open Setting')
    ) {
      await vscode.commands.executeCommand('workbench.action.openSettings', PATH_SETTING);
    }
  }
}

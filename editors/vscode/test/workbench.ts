// Installs the packaged extension in code-server, and drives its page in Chromium as a user would.

import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { createInterface } from 'node:readline';
import { type Browser, type FrameLocator, type Locator, type Page, chromium } from 'playwright-core';

const KEY_MS = 90;
/** VS Code polls for a view's focus. After a quicker click it may take the focus back from the text. */
export const SLOWLY = { delay: 700 };

/** None of them bears on how Machine IR is shown or typed. */
const USER_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.editor.languageDetection': false,
  'chat.disableAIFeatures': true,
  'security.workspace.trust.startupPrompt': 'never',
  'security.workspace.trust.banner': 'never',
  'files.autoSave': 'off',
};

/** The ids of the servers that the extension has started. */
function serverProcesses(): string[] {
  return fs.readdirSync('/proc').filter((id) => {
    try {
      const command = fs.readFileSync(`/proc/${id}/cmdline`, 'utf8');
      return /\/extensions\/.*\/mir-lsp$/.test(command.split('\0')[0] ?? '') && !command.includes('--version');
    } catch {
      // It is no process, or has just ended.
      return false;
    }
  });
}

export class Workbench {
  private server: ChildProcess | undefined;
  private browser: Browser | undefined;
  page!: Page;

  /** `home` takes the editor's data. */
  constructor(readonly home: string) {}

  async start(folder: string, file: string, isTrusted: boolean): Promise<void> {
    const editors = process.env.MIR_LSP_EDITORS;
    if (!editors) throw new Error('run this through editors/test.sh');
    const node = path.join(editors, 'bin/node');
    const args = [
      path.join(editors, 'share/code-server/out/node/entry.js'),
      `--user-data-dir=${this.home}`,
      `--extensions-dir=${this.home}/extensions`,
    ];
    const env = { ...process.env, EXTENSIONS_GALLERY: '{}' };
    this.configure('User', USER_SETTINGS);
    this.configure('Machine', {});
    execFileSync(node, [...args, '--install-extension', 'mir-lsp.vsix'], { env });

    args.push(
      '--bind-addr=127.0.0.1:0',
      '--auth=none',
      '--disable-telemetry',
      '--disable-update-check',
      '--disable-proxy',
      ...(isTrusted ? ['--disable-workspace-trust'] : []),
    );
    const server = (this.server = spawn(node, args, { env, detached: true, stdio: ['ignore', 'pipe', 'ignore'] }));
    let host: string | undefined;
    for await (const line of createInterface(server.stdout)) {
      if ((host = /listening on http:\/\/([\d.:]+)/.exec(line)?.[1])) break;
    }
    if (!host) throw new Error('code-server did not start');
    server.stdout.resume();

    const executablePath = execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
    this.browser = await chromium.launch({ executablePath });
    this.page = await this.browser.newPage({ viewport: { width: 1440, height: 860 } });
    this.page.setDefaultTimeout(Number(process.env.MIR_LSP_PATIENCE_MS ?? 60_000));
    const payload = JSON.stringify([['openFile', `vscode-remote://${host}${folder}/${file}`]]);
    await this.page.goto(`http://${host}/?${new URLSearchParams({ folder, payload }).toString()}`);
    await this.status('mir-lsp.mir-lsp.target').waitFor({ timeout: 180_000 });
  }

  /** It waits for the new process. The log's view draws only some of its lines, and so cannot tell. */
  async restartServer(): Promise<void> {
    const before = serverProcesses();
    await this.command('MIR: Restart Server');
    const deadline = Date.now() + 60_000;
    while (serverProcesses().every((id) => before.includes(id))) {
      if (Date.now() > deadline) throw new Error('no new server has started');
      await this.page.waitForTimeout(100);
    }
  }

  async reload(): Promise<void> {
    // VS Code restores no editors while the address names a file to open.
    const address = new URL(this.page.url());
    address.searchParams.delete('payload');
    await this.page.evaluate(`history.replaceState(null, '', ${JSON.stringify(address.href)})`);
    await Promise.all([this.page.waitForEvent('load'), this.command('Developer: Reload Window')]);
    await this.status('mir-lsp.mir-lsp.target').waitFor({ timeout: 180_000 });
  }

  /** Presses a key for each character, by default as fast as a good typist. */
  type(text: string, delay = KEY_MS): Promise<void> {
    return this.page.keyboard.type(text, { delay });
  }

  /** Types the start of a word, and takes the suggestion `label` with Tab. */
  async complete(start: string, label: string): Promise<void> {
    await this.type(start);
    await this.page.locator('.suggest-widget.visible .monaco-list-row.focused', { hasText: label }).waitFor();
    await this.page.keyboard.press('Tab', { delay: KEY_MS });
  }

  /** Saves the file in front, which has changes. */
  async save(): Promise<void> {
    await this.page.keyboard.press('Control+s');
    await this.page.locator('.tab.active.dirty').waitFor({ state: 'detached' });
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    if (this.server?.pid === undefined || this.server.exitCode !== null) return;
    process.kill(-this.server.pid, 'SIGKILL');
    await once(this.server, 'exit');
  }

  /** Replaces a settings file. The machine's is watched; the user's is read once. */
  configure(scope: 'User' | 'Machine', settings: object): void {
    fs.mkdirSync(`${this.home}/${scope}`, { recursive: true });
    fs.writeFileSync(`${this.home}/${scope}/settings.json`, JSON.stringify(settings));
  }

  /** A line of the text, with its hint. The page writes its blanks as no-break spaces. */
  line(text: RegExp): Locator {
    const hasText = new RegExp(text.source.replaceAll(' ', '\\s'));
    return this.page.locator('.editor-instance .view-line', { hasText }).first();
  }

  lens(hasText: RegExp): Locator {
    return this.page.locator('.codelens-decoration', { hasText }).first();
  }

  status(id: string, hasText?: string): Locator {
    return this.page.locator(`.statusbar-item[id="${id}"]`, { hasText });
  }

  cursorOn(line: number): Promise<void> {
    return this.status('status.editor.selection', `Ln ${line},`).waitFor();
  }

  get view(): FrameLocator {
    return this.page.frameLocator('iframe.webview').frameLocator('#active-frame');
  }

  /** A row of a tree in the side bar. */
  row(hasText: string | RegExp): Locator {
    return this.page.locator('.sidebar .monaco-list-row', { hasText }).first();
  }

  toast(hasText: string | RegExp): Locator {
    return this.page.locator('.notification-toast', { hasText });
  }

  /** The palette lists what is enabled as it opens, and the extension may still be asking what kind of file is in front. */
  async command(title: string): Promise<void> {
    const row = this.page.locator('.quick-input-list .monaco-list-row', { hasText: title }).first();
    for (let attempt = 0; attempt < 10; attempt++) {
      await this.page.keyboard.press('F1');
      await this.page.locator('.quick-input-box input').fill(`>${title}`);
      const isListed = row.waitFor({ timeout: 3000 }).then(() => true);
      if (await isListed.catch(() => false)) break;
      await this.page.keyboard.press('Escape');
    }
    await this.pick(title, `>${title}`);
  }

  async open(file: string): Promise<void> {
    await this.page.keyboard.press('F1');
    await this.pick(file);
    await this.page.locator('.tab.active', { hasText: file }).waitFor();
  }

  /** Chooses a row of the quick pick. */
  async pick(label: string, typed = label): Promise<void> {
    // A tooltip under the resting pointer could cover the row.
    await this.page.mouse.move(5, 500);
    await this.page.locator('.quick-input-box input').fill(typed);
    await this.page.locator('.quick-input-list .monaco-list-row', { hasText: label }).first().click();
  }

  /** Chooses a code action at the cursor. */
  async act(title: string): Promise<void> {
    await this.page.keyboard.press('Control+.');
    const rows = this.page.locator('.action-widget .monaco-list-row');
    await rows.filter({ hasText: title }).first().waitFor();
    while (!(await rows.and(this.page.locator('.focused')).textContent())?.includes(title))
      await this.page.keyboard.press('ArrowDown');
    await this.page.keyboard.press('Enter');
  }

  async goTo(line: number, column: number): Promise<void> {
    await this.page.keyboard.press('F1');
    await this.pick(`line ${line}`, `:${line}:${column}`);
    await this.cursorOn(line);
  }
}

// The user's own LLVM: offers a build that lies in a trusted workspace, and has the server describe the named one.

import { access, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import * as vscode from 'vscode';
import type { Server } from './server';
import { settings } from './settings';
import { withoutLinks } from './text';

const DECLINED = 'declinedLlvm';
const LLC = process.platform === 'win32' ? 'llc.exe' : 'llc';

/** Once in a session, when the first file is opened. */
export function offerLlvm(context: vscode.ExtensionContext, server: Server): void {
  let hasLooked = false;
  const offer = async (): Promise<void> => {
    const root = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
    if (hasLooked || !root || !vscode.workspace.isTrusted || settings().get('llvm.path')) return;
    hasLooked = true;
    const build = context.workspaceState.get(DECLINED) ? undefined : await findBuild(root);
    if (!build) return;
    const question = `Use the LLVM in ${build}? Its llc would check each .mir file when it is saved.`;
    const choice = await vscode.window.showInformationMessage(withoutLinks(question), 'Use It', 'Never Here');
    if (choice === 'Use It') await settings().update('llvm.path', build, vscode.ConfigurationTarget.Workspace);
    else if (choice) await context.workspaceState.update(DECLINED, true);
  };
  context.subscriptions.push(server.onDidOpen(() => void offer()));
}

/** Relative to `root`. */
async function findBuild(root: string): Promise<string | undefined> {
  const folders = await readdir(root).catch(() => []);
  for (const folder of ['build', 'llvm/build', ...folders.sort()]) {
    const found = await access(join(root, folder, 'bin', LLC)).then(
      () => true,
      () => false,
    );
    if (found) return folder;
  }
  return undefined;
}

/** It takes minutes, so it runs in a terminal, where it shows its progress and can be stopped. */
export async function describeLlvm(server: Server): Promise<void> {
  const path = settings().get<string>('llvm.path');
  if (!path || !vscode.workspace.isTrusted) throw new Error('Name your LLVM in the setting mir-lsp.llvm.path first.');
  const cwd = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  const program = new vscode.ProcessExecution(server.binary(), ['describe', `--llvm=${path}`], { cwd });
  const task = new vscode.Task({ type: 'process' }, vscode.TaskScope.Workspace, 'describe', 'mir-lsp', program);
  const started = await vscode.tasks.executeTask(task);
  const listener = vscode.tasks.onDidEndTaskProcess(({ execution }) => {
    if (execution !== started) return;
    listener.dispose();
    void server.restart();
  });
}

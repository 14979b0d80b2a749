// The quick fixes that change a setting, which the server cannot do.

import * as vscode from 'vscode';
import { LANGUAGE } from './language';
import { change, settings } from './settings';

const SWITCH_OFF = 'mir-lsp.switchOff';
const SEVERITY = 'diagnostics.severity';

export function offerSettings(context: vscode.ExtensionContext): void {
  context.subscriptions.push(
    vscode.languages.registerCodeActionsProvider(LANGUAGE, {
      provideCodeActions: (_document, _range, { diagnostics }) => actions(diagnostics),
    }),
    vscode.commands.registerCommand(SWITCH_OFF, (code: string) => {
      const known = settings().inspect<object>(SEVERITY);
      return change(SEVERITY, { ...(known?.workspaceValue ?? known?.globalValue), [code]: 'off' });
    }),
  );
}

function actions(diagnostics: readonly vscode.Diagnostic[]): vscode.CodeAction[] {
  const own = diagnostics.filter(({ source }) => source === 'mir-lsp');
  const codes = new Set(own.map(({ code }) => String(typeof code === 'object' ? code.value : code)));
  const all = [...codes].map((code) => fix(`Switch off \`${code}\` in all files`, SWITCH_OFF, code));
  if (codes.has('unknown-target') || codes.has('unknown-cpu')) {
    // It then comes before the actions that switch the code off.
    all.unshift(Object.assign(fix('Choose the target…', 'mir-lsp.chooseTarget'), { isPreferred: true, diagnostics }));
  }
  return all;
}

function fix(title: string, command: string, ...args: string[]): vscode.CodeAction {
  const action = new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix);
  action.command = { title, command, arguments: args };
  return action;
}

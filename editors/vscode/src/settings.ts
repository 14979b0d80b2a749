// Reads and writes the settings, and reads their descriptions from the manifest.

import * as vscode from 'vscode';

export const SECTION = 'mir-lsp';

export interface Declaration {
  markdownDescription: string;
  enum?: string[];
  markdownEnumDescriptions?: string[];
}

interface Manifest {
  contributes: { configuration: { properties: Record<string, Declaration> }[] };
}

export function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration(SECTION);
}

/** Every setting, by its name within the section. */
export function declarations(context: vscode.ExtensionContext): Map<string, Declaration> {
  const groups = (context.extension.packageJSON as Manifest).contributes.configuration;
  const all = groups.flatMap((group) => Object.entries(group.properties));
  return new Map(all.map(([name, declaration]) => [name.slice(SECTION.length + 1), declaration]));
}

/** Writes where the value in force came from, and otherwise to the user's settings. */
export async function change(name: string, value: unknown): Promise<void> {
  const known = settings().inspect(name);
  if (known?.workspaceValue !== undefined) await settings().update(name, value, vscode.ConfigurationTarget.Workspace);
  else
    await settings().update(name, value === known?.defaultValue ? undefined : value, vscode.ConfigurationTarget.Global);
}

/** A description without its backquotes. */
export function plain(markdown: string): string {
  return markdown.replaceAll('`', '');
}

// The status items that show the function's time and target, and the command that changes the target.

import * as vscode from 'vscode';
import type { Focus } from './focus';
import type { Status } from './protocol';
import type { Server } from './server';
import { change, settings } from './settings';
import { withoutIcons } from './text';

const OVERRIDES = ['target.triple', 'target.cpu', 'target.features'];

export function showTarget(context: vscode.ExtensionContext, server: Server, focus: Focus): void {
  const item = vscode.window.createStatusBarItem('target', vscode.StatusBarAlignment.Right, 100.05);
  item.name = 'Machine IR Target';
  const time = vscode.window.createStatusBarItem('time', vscode.StatusBarAlignment.Right, 100.06);
  time.name = 'Machine IR Time';
  time.command = 'mir-lsp.chooseBaseline';
  const update = (): void => {
    const { place } = focus;
    time.hide();
    if (!place || place.document !== focus.inFront?.document) {
      item.hide();
      return;
    }
    if (place.status?.time) {
      time.text = `$(watch) ${withoutIcons(place.status.time)}`;
      time.tooltip = `The time of ${place.status.function}. Click to choose what its change is measured from`;
      time.show();
    }
    item.command = server.absence ? 'mir-lsp.restart' : 'mir-lsp.chooseTarget';
    if (place.status) {
      item.text = `$(${isOverridden() ? 'pinned' : 'chip'}) ${withoutIcons(targetLabel(place.status))}`;
      item.tooltip = explanation(place.status);
    } else {
      item.text = server.absence ? '$(debug-disconnect) mir-lsp' : '$(chip) no function';
      item.tooltip = place.absence;
    }
    item.show();
  };
  context.subscriptions.push(item, time, focus.onDidChange(update));
}

export async function chooseTarget(status: Status | null | undefined): Promise<void> {
  const row = (
    label: string,
    value: string | undefined,
    run: () => Promise<void>,
  ): vscode.QuickPickItem & { run: typeof run } => ({
    label,
    description: withoutIcons(value ?? ''),
    run,
  });
  const detectAll = async (): Promise<void> => {
    for (const name of OVERRIDES) await change(name, '');
  };
  const rows = [
    row('CPU', status?.cpu, () => chooseCpu(status)),
    row('Triple', status?.triple, () => type('target.triple', 'A target triple, such as aarch64-linux-gnu')),
    row('Features', status?.features, () => type('target.features', 'Features as for llc -mattr, such as +avx2,-bmi')),
    ...(isOverridden() ? [row('Detect all three from each file', '', detectAll)] : []),
  ];
  const title = 'Override the target for every Machine IR file';
  await (await vscode.window.showQuickPick(rows, { title }))?.run();
}

async function chooseCpu(status: Status | null | undefined): Promise<void> {
  const cpus = (status?.cpus ?? []).map((cpu) => ({
    label: cpu,
    description: cpu === status?.cpu ? 'in use' : '',
    cpu,
  }));
  const choice = await vscode.window.showQuickPick([{ label: 'Detect from each file', cpu: '' }, ...cpus], {
    title: 'CPU',
  });
  if (choice) await change('target.cpu', choice.cpu);
}

async function type(name: string, prompt: string): Promise<void> {
  const placeHolder = 'Empty: detect from each file';
  const value = await vscode.window.showInputBox({ prompt, placeHolder, value: settings().get(name, '') });
  if (value !== undefined) await change(name, value.trim());
}

function isOverridden(): boolean {
  return OVERRIDES.some((name) => settings().get(name));
}

export function targetLabel({ arch, cpu, costCpu, costsAreEstimates, otherVersion }: Status): string {
  if (arch === 'unknown') return 'unknown target';
  const target = costsAreEstimates && costCpu ? `${arch} ~${costCpu}` : `${arch} ${costCpu ?? (cpu || 'generic')}`;
  return otherVersion ? `${target} · ${/^LLVM \d+/.exec(otherVersion)?.[0] ?? 'other LLVM'}` : target;
}

function explanation(status: Status): string {
  const lines = [
    `Described by LLVM ${status.llvmVersion}`,
    status.otherVersion && `This file is for ${status.otherVersion}`,
    status.triple && `Target ${status.triple}, ${status.tripleSource}`,
    status.cpu && `CPU ${status.cpu}, ${status.cpuSource}`,
    status.features && `Features ${status.features}`,
    status.costCpu &&
      `Costs ${status.costsAreEstimates ? 'estimated' : 'taken'} from LLVM ${status.llvmVersion}'s model of ${status.costCpu}`,
    'Click to change',
  ];
  return lines.filter(Boolean).join('\n');
}

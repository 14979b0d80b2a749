// What outlives a restart of the server or a reload of the window, and what follows a change on disk.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { session } from './session';

const TIME = 'mir-lsp.mir-lsp.time';
const COSTLY = '\n%9:gr32 = POPCNT32rr %2, implicit-def dead $eflags';

function git(folder: string, ...args: string[]): void {
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
  execFileSync('git', [...identity, ...args], { cwd: folder, stdio: 'ignore' });
}

const { code, folder, step } = session(
  'state',
  'sample.mir',
  (folder) => {
    fs.writeFileSync(`${folder}/notes.md`, 'Not Machine IR.\n');
    git(folder, 'init');
    git(folder, 'add', '.');
    git(folder, 'commit', '-m', 'Start');
  },
  true,
);

async function chooseBaseline(kind: string): Promise<void> {
  await code.command('MIR: Choose Cost Baseline');
  await code.page.locator('.quick-input-title', { hasText: 'Measure this file' }).waitFor();
  await code.pick(kind);
}

const shows = (words: string): Promise<void> => code.status(TIME, words).waitFor();
const showsGraph = (): Promise<void> => code.view.locator('header', { hasText: /sample.*x86 skylake/ }).waitFor();
const showsNoDelta = (): Promise<void> => code.status(TIME).filter({ hasNotText: 'since' }).waitFor();

step('a pin and the graph outlive a restart and a reload', async () => {
  await code.command('MIR: Show Control-Flow Graph');
  await showsGraph();
  await code.command('MIR: Pin Current Text as Cost Baseline');
  await code.goTo(13, 99);
  await code.type(COSTLY);
  await code.save();
  await shows('since pinned');
  await code.restartServer();
  await shows('since pinned');
  await code.lens(/since\spinned/).waitFor();
  await showsGraph();
  await code.reload();
  await shows('since pinned');
  await showsGraph();
  await code.page.locator('.tab', { hasText: 'Control Flow: sample.mir' }).waitFor();
});

step('a pin outlives its tab, and one that the first release kept still opens', async () => {
  await code.command('View: Close All Editors');
  const stored = fs.readdirSync(code.home, { recursive: true, encoding: 'utf8' });
  const [kept = ''] = stored.filter((it) => /baselines\/\w+\.json$/.test(it));
  await code.open('sample.mir');
  await shows('+1 cycle/iteration in bb.1 since pinned');
  await code.command('View: Close All Editors');
  const pinned = fs.readFileSync(`${folder}/sample.mir`, 'utf8').replace(/.*POPCNT.*\n/, '$&$&');
  fs.writeFileSync(`${code.home}/${kept}`, JSON.stringify({ version: 1, kind: 'pinned', pinned }));
  await code.open('sample.mir');
  await code.restartServer();
  await shows('−1 cycle/iteration in bb.1 since pinned');
});

step('a baseline that does not exist is said so', async () => {
  await chooseBaseline('previousPass');
  await code.toast('only a dump has passes').waitFor();
});

step('deltas against HEAD go with the commit', async () => {
  await chooseBaseline('head');
  await code.lens(/since\sHEAD/).waitFor();
  git(folder, 'commit', '-am', 'Count bits');
  await code.lens(/since\sHEAD/).waitFor({ state: 'detached' });
  await showsNoDelta();
  await code.line(/slower/).waitFor({ state: 'detached' });
});

step('saved is the file on disk, after a checkout and after a reload with unsaved edits', async () => {
  await chooseBaseline('saved');
  git(folder, 'checkout', 'HEAD~');
  await code.line(/POPCNT/).waitFor({ state: 'detached' });
  await showsNoDelta();
  await code.goTo(13, 99);
  await code.type(COSTLY);
  await shows('since saved');
  // VS Code backs unsaved text up a second after the last key.
  await code.page.waitForTimeout(2500);
  code.page.once('dialog', (dialog) => void dialog.accept());
  await code.reload();
  await code.line(/POPCNT/).waitFor();
  await shows('since saved');
});

step('no line with a figure sticks to the top', async () => {
  await code.goTo(22, 1);
  await code.page.mouse.move(500, 400);
  await code.page.mouse.wheel(0, 600);
  await code.line(/name: sample/).waitFor({ state: 'detached' });
  assert.equal(await code.page.locator('.sticky-line-content').count(), 0);
});

step('a pin in a dump that is known by its content outlives a reload', async () => {
  await code.open('dump.txt');
  await code.goTo(19, 99);
  await code.command('MIR: Pin Current Text as Cost Baseline');
  await code.type('\n%2:gr32 = IMUL32rr %1, %1, implicit-def dead $eflags\n$edx = COPY %2');
  await code.save();
  await shows('since pinned');
  await code.reload();
  await shows('since pinned');
});

step('a hidden file is not pinned', async () => {
  await code.open('notes.md');
  await code.status(TIME).waitFor({ state: 'detached' });
  await code.page.keyboard.press('F1');
  await code.page.locator('.quick-input-box input').fill('>MIR: ');
  await code.page.locator('.quick-input-list', { hasText: 'MIR: Restart Server' }).waitFor();
  assert.equal(await code.page.locator('.quick-input-list', { hasText: 'MIR: Pin' }).count(), 0);
});

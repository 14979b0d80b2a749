// Hints, views and commands, in an untrusted workspace.

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { homedir } from 'node:os';
import { test } from 'node:test';
import { session } from './session';
import { SLOWLY } from './workbench';

const TARGET = 'mir-lsp.mir-lsp.target';
const ODD_NAME = '<img src=x>[run](command:workbench.action.closeAllEditors)';

/** A function with loops of five blocks, one after another. */
function manyBlocks(count: number): string {
  const blocks = Array.from({ length: count }, (_, block) => {
    const successors = [[1], [1, 2], [2], [1], [-4, 1]][block % 5]?.map((step) => block + step) ?? [];
    const list = successors.filter((other) => other < count).map((other) => `%bb.${other}`);
    return `  bb.${block}:\n    successors: ${list.join(', ')}\n    NOOP\n`;
  });
  return `# RUN: llc -mtriple=x86_64-- %s\n---\nname: '${ODD_NAME}'\nbody: |\n${blocks.join('')}...\n`;
}

const { code, folder, step } = session('reading', 'sample.mir', (folder) => {
  fs.writeFileSync(`${folder}/large.mir`, manyBlocks(500));
  fs.mkdirSync(`${folder}/build/bin`, { recursive: true });
  fs.writeFileSync(`${folder}/build/bin/llc`, `#!/bin/sh\ntouch ${folder}/llc-ran\n`, { mode: 0o755 });
  fs.copyFileSync('../../examples/tangle.mir', `${folder}/tangle.mir`);
  fs.writeFileSync(`${folder}/other-server`, `#!/bin/sh\ntouch ${folder}/other-server-ran\n`, { mode: 0o755 });
  fs.writeFileSync(
    `${folder}/.vscode/settings.json`,
    JSON.stringify({ 'mir-lsp.server.path': `${folder}/other-server`, 'mir-lsp.llvm.path': 'build' }),
  );
});

step('the bundled server gives hints, whatever the workspace names', async () => {
  await code.line(/bb\.1:.*loop header, depth 1/).waitFor();
  await code.status('status.workspaceTrust', 'Restricted Mode').waitFor();
  assert.ok(!fs.existsSync(`${folder}/other-server-ran`));
  await code.command('View: Toggle Primary Side Bar Visibility');
});

step('a hover describes a block', async () => {
  await code
    .line(/^ *bb\.1:/)
    .getByText('bb.1')
    .first()
    .hover();
  await code.page.locator('.monaco-hover', { hasText: 'runs 8 times per call' }).waitFor();
});

step('a mistake is listed under Problems', async () => {
  await code.goTo(9, 24);
  await code.page.keyboard.type(' = =');
  await code.command('View: Toggle Problems');
  await code.page.locator('.markers-panel .monaco-list-row', { hasText: /expected.*Ln 9,/ }).waitFor();
  await code.command('View: Toggle Problems');
  await code.command('File: Revert File');
});

step('the bottleneck of the loop is marked, and a row of its timeline leads to its line', async () => {
  await code.goTo(13, 7);
  await code.page.waitForFunction(() =>
    Array.from(document.querySelectorAll('.view-line span')).some((span) =>
      getComputedStyle(span, '::after').content.includes('SKLPort1 +1'),
    ),
  );
  await code.command('MIR: Show Timeline of This Loop');
  await code.view.getByText('≈2 cycles/iteration').waitFor();
  const products = code.view.locator('tr', { hasText: '%4 = IMUL32rr' });
  assert.equal(await products.count(), 3);
  await products.first().click(SLOWLY);
  await code.cursorOn(15);
  await code.view.locator('tr.current[data-line="14"]').first().waitFor();
});

step('the timeline is closed', async () => {
  await code.command('View: Close Editors in Other Groups');
  await code.page.locator('iframe.webview').waitFor({ state: 'detached' });
});

step('a click in the graph goes to the block, and the graph follows the cursor', async () => {
  await code.command('MIR: Show Control-Flow Graph');
  await code.view.locator('.block[aria-label="bb.1"] .badge').waitFor();
  assert.equal(await code.view.locator('rect.loop').count(), 1);
  assert.equal(await code.view.locator('.edge.back').count(), 1);
  await code.view.getByRole('link', { name: 'bb.2' }).click(SLOWLY);
  await code.cursorOn(19);
  await code.goTo(15, 7);
  await code.view.locator('.block.current[aria-label="bb.1"]').waitFor();
});

step('a quick fix removes the common subexpression, and its badge', async () => {
  await code.page.keyboard.press('Control+.');
  await code.page.locator('.action-widget', { hasText: '(~−8 cycles/call' }).waitFor();
  await code.page.keyboard.press('Enter');
  await code.line(/ADD32rr %3, %3/).waitFor();
  await code.line(/−1 since opened/).waitFor();
  await code.view.locator('.badge').waitFor({ state: 'detached' });
});

step('typing changes the cost against a pinned baseline', async () => {
  await code.command('MIR: Pin Current Text as Cost Baseline');
  await code.goTo(13, 99);
  await code.page.keyboard.type('\n%9:gr32 = POPCNT32rr %2, implicit-def dead $eflags ');
  await code.line(/bb\.1:.*\(slower\)/).waitFor();
  await code.lens(/\+1\scycle\/iteration\sin\sbb\.1\ssince\spinned/).waitFor();
  await code.command('MIR: Choose Cost Baseline');
  await code.pick('saved');
  await code.lens(/since\ssaved/).waitFor();
});

step('comments are toggled with ; in a body and # outside', async () => {
  await code.page.keyboard.press('Control+/');
  await code.line(/^ *; %9:gr32/).waitFor();
  await code.goTo(4, 1);
  await code.page.keyboard.press('Control+/');
  await code.line(/^# tracksRegLiveness/).waitFor();
  await code.command('File: Revert File');
});

step('the status item shows and changes the CPU', async () => {
  await code.status(TARGET, 'x86 skylake').click();
  await code.pick('CPU');
  await code.page.locator('.quick-input-list', { hasText: 'Detect from each file' }).waitFor();
  await code.pick('znver3');
  await code.status(TARGET, 'x86 znver3').waitFor();
  await code.line(/name: sample.*znver3/).waitFor();
});

step('a hint family is switched off, and stays so over a restart', async () => {
  await code.command('MIR: Toggle Hint Families');
  await code.pick('Show the depth', 'loops');
  await code.page.getByRole('button', { name: 'OK' }).click();
  await code.line(/loop header/).waitFor({ state: 'detached' });
  await code.restartServer();
  await code.line(/name: sample.*znver3/).waitFor();
  assert.equal(await code.line(/loop header/).count(), 0);
});

step('saving starts no program, and the RUN line has no lens', async () => {
  await code.goTo(1, 99);
  await code.type(' ');
  await code.save();
  assert.equal(await code.lens(/Run\sthe\stest/).count(), 0);
});

step("captions fit their blocks, and no edge's label lies on a loop's", async () => {
  await code.open('tangle.mir');
  await code.view.locator('text.label.irreducible').first().waitFor();
  // All are measured at one moment, since the view may be drawn or scaled again between two calls.
  const [faces = [], names = [], labels = [], captions = []] = await code.view.locator('.canvas').evaluate((canvas) =>
    ['.block .face', '.block .caption', '.edge text', 'text.label'].map((selector) =>
      Array.from(canvas.querySelectorAll(selector), (it) => {
        const { x, y, width, height } = it.getBoundingClientRect();
        return { x, y, width, height };
      }),
    ),
  );
  assert.ok(names.length > 0 && captions.length > 0);
  names.forEach(({ width }, block) => assert.ok(width < (faces[block]?.width ?? 0)));
  assert.ok(labels.length >= 4);
  for (const a of labels) {
    assert.ok(
      !captions.some(
        (b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y + 3 < b.y + b.height && b.y + 3 < a.y + a.height,
      ),
    );
  }
});

step('500 blocks are drawn, panned and zoomed, and an odd name stays text', async () => {
  await code.open('large.mir');
  await code.view.locator('h1', { hasText: ODD_NAME }).waitFor();
  assert.equal(await code.view.locator('.block').count(), 500);
  assert.equal(await code.view.locator('img, a').count(), 0);
  await code.goTo(1205, 3);
  await code.view.locator('.block.current[aria-label="bb.400"]').waitFor();
  await code.view.getByRole('link', { name: 'bb.401' }).click(SLOWLY);
  await code.cursorOn(1208);
  await code.view.getByRole('button', { name: 'Fit' }).click(SLOWLY);
  await code.view.locator('.canvas.distant').waitFor();

  await code.command('View: Focus First Editor Group');
  await code.goTo(3, 9);
  await code.command('Show or Focus Hover');
  const hover = code.page.locator('.monaco-hover', { hasText: ODD_NAME });
  await hover.waitFor();
  assert.equal(await hover.locator('img, a[data-href^="command:"]').count(), 0);
});

step('a dump is recognised, and each point of its chart is a link', async () => {
  await code.command('View: Close Editors in Other Groups');
  await code.open('dump.txt');
  await code.status('status.editor.mode', 'LLVM Machine IR').waitFor();
  await code.page.getByRole('button', { name: 'Show Cost by Pass' }).click();
  await code.view.locator('.chart.time .point').nth(1).click(SLOWLY);
  await code.cursorOn(13);
  await code.view.locator('tr.current', { hasText: 'second' }).waitFor();
});

step('a log that starts with a warning is recognised', async () => {
  await code.open('build.log');
  await code.line(/bb\.0:.*cycle\/iteration/).waitFor();
});

step('a pasted report is recognised, however late its code starts', async () => {
  await code.command('File: New Untitled Text File');
  await code.page.locator('.tab.active', { hasText: 'Untitled' }).waitFor();
  const text = 'Some words.\n'.repeat(1000) + fs.readFileSync(`${folder}/dump.txt`, 'utf8');
  await code.page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await code.page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await code.page.keyboard.press('Control+v');
  await code.line(/Second Pass.*since first/).waitFor();
});

step("a code's page is rendered, and the code is switched off in all files", async () => {
  await code.command('View: Close Editors in Other Groups');
  await code.page.locator('iframe.webview').waitFor({ state: 'detached' });
  await code.open('sample.mir');
  await code.goTo(8, 99);
  await code.type(' = =');
  await code.command('View: Toggle Problems');
  const problem = code.page.locator('.markers-panel .monaco-list-row', { hasText: 'syntax-error' });
  await problem.getByText('syntax-error').click();
  await code.view.locator('h2', { hasText: 'syntax-error' }).waitFor();
  await code.open('sample.mir');
  await code.command('Go to Next Problem (Error, Warning, Info)');
  await code.act('in all files');
  await problem.waitFor({ state: 'detached' });
  await code.command('File: Revert File');
  await code.command('View: Toggle Panel Visibility');
});

step('an unsaved buffer is recognised and analysed', async () => {
  await code.command('File: New Untitled Text File');
  await code.page.locator('.tab.active', { hasText: 'Untitled' }).waitFor();
  await code.page.keyboard.insertText('# RUN: llc -mtriple=aarch64 %s\n---\nname: unsaved\n');
  await code.line(/name: unsaved.*aarch64/).waitFor();
});

step('a link in its hover leads to its line', async () => {
  await code.page.keyboard.insertText('body: |\n  bb.0:\n    %0:gpr32 = IMPLICIT_DEF\n    $w0 = COPY %0');
  await code.page.keyboard.press('ArrowLeft');
  await code.command('Show or Focus Hover');
  await code.page.locator('.monaco-hover a', { hasText: 'IMPLICIT_DEF' }).first().click();
  await code.cursorOn(6);
});

step('a file without a target is offered the choice', async () => {
  await code.page.keyboard.press('Control+a');
  await code.page.keyboard.insertText('---\nname: lost\n');
  await code.line(/name: lost.*unknown target/).waitFor();
  await code.page.locator('.editor-instance .squiggly-info').waitFor();
  await code.goTo(2, 8);
  await code.page.keyboard.press('Control+.');
  await code.page.locator('.action-widget', { hasText: 'Choose the target' }).waitFor();
  await code.page.keyboard.press('Enter');
  await code.pick('Triple');
  await code.page.keyboard.press('Escape');
});

step('a missing binary gets a message that says what to do', async () => {
  code.configure('Machine', { 'mir-lsp.server.path': `${folder}/absent` });
  const hasText = /absent does not exist\. Correct the setting mir-lsp\.server\.path/;
  await code.toast(hasText).waitFor();
});

void test('nothing that the workspace named was run', () => {
  const files = fs.readdirSync(homedir(), { recursive: true, encoding: 'utf8' });
  assert.deepEqual(
    files.filter((file) => file.endsWith('-ran')),
    [],
  );
});

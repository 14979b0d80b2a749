// Typing never changes what was typed. Functions that llc printed are typed key by key, and their bytes compared.

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { session } from './session';

const HEAD = '# RUN: llc -mtriple=x86_64-- %s\n---\nname: f\nbody: |\n';
const REGISTERS = `${HEAD}  bb.0:\n    %21:gr32 = IMPLICIT_DEF\n    %20:gr32 = COPY %21 ; the registers\n`;

const { code, folder, step } = session('keys', 'sample.mir', (folder) => {
  // The side bar would miss a file that is made before VS Code watches the folder.
  for (let file = 1; file <= 9; file++) fs.writeFileSync(`${folder}/typed-${file}.mir`, '');
});
let files = 0;

const unindented = (text: string): string => text.replaceAll(/^ +/gm, '');

/** Opens the next file with the cursor at its end, and returns a function that saves and reads it. */
async function start(text: string): Promise<() => Promise<string>> {
  const name = `typed-${++files}.mir`;
  fs.writeFileSync(`${folder}/${name}`, text.trimEnd());
  await code.row(name).dblclick();
  await code.page.locator('.tab.active', { hasText: name }).waitFor();
  await code.status('mir-lsp.mir-lsp.target').waitFor();
  await code.goTo(text.trimEnd().split('\n').length, 99);
  return () => code.save().then(() => fs.readFileSync(`${folder}/${name}`, 'utf8'));
}

/** The typist leaves the indenting to the editor. That skips it while its colours lag, and formatting makes up for it. */
async function retype(example: string, lines: number, delay: number): Promise<void> {
  const text = fs.readFileSync(`../../examples/${example}`, 'utf8');
  const [head = '', body = ''] = text.split(/(?<=^body: +\|)\n/m);
  const typed = body.split('\n').filter((line) => /^ +\S/.test(line)).slice(0, lines);
  const saved = await start(head);
  await code.type(typed.map((line) => `\n${line.trim()}`).join(''), delay);
  const expected = [head, ...typed].join('\n');
  assert.equal(unindented(await saved()), unindented(expected));
  await code.type('\n      NOOP');
  await code.page.keyboard.press('Control+Shift+i');
  await code.line(/^ {4}NOOP/).waitFor();
  assert.equal(await saved(), `${expected}\n    NOOP`);
}

step('x86 code is typed as fast as keys can come', () => retype('damp.mir', 25, 0));
step('GPU code is typed fast', () => retype('collatz.mir', 10, 10));
step('generic code is typed slowly', () => retype('tangle.mir', 8, 120));

step('Enter and Tab leave numbers, words and whole tokens alone', async () => {
  for (const delay of [0, 200]) {
    const saved = await start(REGISTERS);
    const lines = ['RET64 %12', 'RET64 %2', 'RET', '; the regist', '; CHECK: IMPLICIT_DE', 'BUNDLE {'];
    await code.type(lines.map((line) => `\n${line}`).join('') + '\nNOOP\n}\nRET64 %2', delay);
    await code.page.keyboard.press('Tab', { delay });
    await code.type('%12', delay);
    await code.page.keyboard.press('Tab');
    const expected = REGISTERS + [...lines, 'NOOP', '}', 'RET64 %2 %12 '].join('\n');
    assert.equal(unindented(await saved()).replaceAll(/ +/g, ' '), unindented(expected));
  }
});

step('Tab never takes an item of a list that is out of date', async () => {
  const saved = await start(REGISTERS);
  await code.type('\nV');
  await code.page.locator('.suggest-widget.visible').waitFor();
  await code.type('ZEROALL', 0);
  await code.page.keyboard.press('Tab');
  assert.match((await saved()).slice(REGISTERS.length), /^ +VZEROALL /);
});

step("a list of live-ins gets its space, and a condition's placeholder its codes", async () => {
  const saved = await start(`${HEAD}  bb.0:`);
  await code.complete('\nlive', 'liveins:');
  await code.complete('$edi\njcc_1', 'JCC_1');
  await code.type('%bb.0');
  await code.page.keyboard.press('Tab');
  await code.page.locator('.suggest-widget.visible .monaco-list-row.focused', { hasText: 'overflow' }).waitFor();
  await code.complete('ne', 'ne');
  assert.equal(await saved(), `${HEAD}  bb.0:\n    liveins: $edi\n    JCC_1 %bb.0, 5, implicit $eflags`);
});

step('formatting mends the indentation, of a selection or of the file', async () => {
  const saved = await start(`${HEAD}  bb.0:\n      NOOP\n    bb.1:\n RET64`);
  await code.page.keyboard.press('Shift+Home');
  await code.command('Format Selection');
  await code.line(/^ {4}RET64/).waitFor();
  assert.equal(await saved(), `${HEAD}  bb.0:\n      NOOP\n    bb.1:\n    RET64`);
  await code.page.keyboard.press('Control+Shift+i');
  await code.line(/^ {2}bb\.1:/).waitFor();
  assert.equal(await saved(), `${HEAD}  bb.0:\n    NOOP\n  bb.1:\n    RET64`);
});

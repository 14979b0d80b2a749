// One run of VS Code for a file of tests. Each test goes on from where the last one stopped.

import * as fs from 'node:fs';
import { homedir } from 'node:os';
import { after, before, test } from 'node:test';
import { Workbench } from './workbench';

export interface Session {
  code: Workbench;
  /** The workspace, which holds the samples. */
  folder: string;
  /** Each leaves a picture of the page in `out`. */
  step: (name: string, run: () => Promise<void>) => void;
}

/** `prepare` writes the other files, before `first` is opened. */
export function session(name: string, first: string, prepare: (folder: string) => void, isTrusted = false): Session {
  const folder = `${homedir()}/${name}`;
  const code = new Workbench(`${homedir()}/${name}-editor`);
  before(async () => {
    fs.mkdirSync(`${folder}/.vscode`, { recursive: true });
    for (const file of ['sample.mir', 'dump.txt', 'build.log'])
      fs.copyFileSync(`../tests/${file}`, `${folder}/${file}`);
    prepare(folder);
    await code.start(folder, first, isTrusted);
  });
  after(() => code.stop());
  let hasFailed = false;
  const step: Session['step'] = (name, run) => {
    void test(name, async () => {
      if (hasFailed) throw new Error('an earlier step failed');
      hasFailed = true;
      await run().finally(() => code.page.screenshot({ path: `out/${name.replaceAll(/\W+/g, '-')}.png` }));
      hasFailed = false;
    });
  };
  return { code, folder, step };
}

// Builds mir-lsp.vsix: the bundled extension with the server for this platform.
// MIR_LSP_BINARY names a ready server; without it, cargo builds one.
// MIR_LSP_PICTURES is the address at which this folder is published.

import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { type BuildOptions, build } from 'esbuild';

const GRAPHVIZ_NOTICE =
  '@viz-js/viz holds Graphviz (Eclipse Public License, source at https://graphviz.org) and Expat (MIT License).';

function buildServer(): string {
  const args = ['build', '--release', '--locked', '--package=mir-lsp', '--message-format=json-render-diagnostics'];
  const log = execFileSync('cargo', args, {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
    maxBuffer: 1 << 28,
  });
  const messages = log.trim().split('\n');
  const built = messages.map((line) => (JSON.parse(line) as { executable?: string }).executable).findLast(Boolean);
  if (!built) throw new Error('cargo built no binary');
  return built;
}

/** VS Code shows a picture on the extension's page only from the web. Without an address they are left out. */
function page(address: string | undefined): string {
  const picture = (_: string, label: string, file: string): string => (address ? `![${label}](${address}/${file})` : '');
  return fs.readFileSync('README.md', 'utf8').replaceAll(/!\[(.*)\]\((media\/.*)\)/g, picture);
}

/** VS Code's name for this platform. Where it has none, the package claims none. */
function targetName(): string | undefined {
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  const system = process.platform === 'linux' && !header.glibcVersionRuntime ? 'alpine' : process.platform;
  const name = `${system}-${process.arch === 'arm' ? 'armhf' : process.arch}`;
  return /^((win32|darwin|linux|alpine)-(x64|arm64)|linux-armhf)$/.test(name) ? name : undefined;
}

/** Returns the files that went in. */
async function bundle(options: BuildOptions): Promise<string[]> {
  const common = { bundle: true, minify: true, outdir: 'dist', logLevel: 'warning' } as const;
  return Object.keys((await build({ ...options, ...common, metafile: true })).metafile.inputs);
}

function notices(inputs: string[]): string {
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const sections = [...folders].sort().map((folder) => {
    const read = (name: string): string => fs.readFileSync(path.join(folder, name), 'utf8');
    const { name, version, license } = JSON.parse(read('package.json')) as Record<
      'name' | 'version' | 'license',
      string
    >;
    const texts = fs.readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
    return [`${name} ${version} (${license})`, ...texts.map(read)].join('\n\n');
  });
  return [GRAPHVIZ_NOTICE, ...sections].join('\n\n----\n\n');
}

async function main(): Promise<void> {
  const server = process.env.MIR_LSP_BINARY ?? buildServer();
  fs.rmSync('dist', { recursive: true, force: true });
  const inputs = await Promise.all([
    bundle({ entryPoints: ['src/extension.ts', 'src/layout-worker.ts'], platform: 'node', external: ['vscode'] }),
    bundle({
      entryPoints: ['graph.ts', 'history.ts', 'pass.ts', 'timeline.ts', 'views.css'].map((it) => `src/webview/${it}`),
    }),
  ]);
  fs.writeFileSync('dist/THIRD-PARTY.txt', notices(inputs.flat()));
  fs.copyFileSync('../../LICENSE', 'dist/LICENSE.txt');
  fs.copyFileSync('../../CHANGELOG.md', 'dist/CHANGELOG.md');
  fs.writeFileSync('dist/README.md', page(process.env.MIR_LSP_PICTURES));
  for (const folder of ['docs', 'examples']) fs.cpSync(`../../${folder}`, `dist/${folder}`, { recursive: true });
  fs.copyFileSync(server, process.platform === 'win32' ? 'dist/mir-lsp.exe' : 'dist/mir-lsp');
  await createVSIX({
    packagePath: 'mir-lsp.vsix',
    target: targetName(),
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
    readmePath: 'dist/README.md',
    changelogPath: 'dist/CHANGELOG.md',
    rewriteRelativeLinks: false,
  });
}

void main();

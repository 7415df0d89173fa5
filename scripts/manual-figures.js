// Redraws the manual's figures from the cells of their own pages: npm run build && node scripts/manual-figures.js [PAGE…]
// A page shows the figure ID of its card CARD as docs/figures/PAGE/CARD-ID.png. An example's name may stand for PAGE.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";

const root = path.resolve(import.meta.dirname, "..");
const folder = path.join(root, ".cache/manual");
const named = process.argv.slice(2);

fs.mkdirSync(folder, { recursive: true });
fs.rmSync(path.join(folder, "data"), { force: true });
fs.symlinkSync(path.join(root, "examples/data"), path.join(folder, "data"), "junction");

for (const page of named.length > 0 ? named : globSync(["README.md", "docs/**/*.md"], { cwd: root })) {
  const text = fs.readFileSync(path.join(root, page), "utf8");
  for (const [file, name, card, id] of text.matchAll(/figures\/([\w-]+)\/(\w+)-([\w-]+)\.png/g)) {
    const notebook = path.join(folder, `${name}.mll`);
    fs.copyFileSync(path.join(root, name === path.parse(page).name ? page : `examples/${name}.mll`), notebook);
    const to = path.join(root, "docs", file);
    fs.mkdirSync(path.dirname(to), { recursive: true });
    const command = [path.join(root, "dist/node/cli.js"), "export", notebook, card, "--figure", id, "--to", to];
    execFileSync(process.execPath, command, { stdio: "inherit" });
  }
}

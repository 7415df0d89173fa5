import fs from "node:fs";
import path from "node:path";

/** From the sources or the README of packages that ship no licence file, by the start of their names. */
const COPYRIGHTS = {
  "@bufbuild/": "Copyright 2021-2026 Buf Technologies, Inc.\nCopyright 2008 Google Inc. All rights reserved.",
  "@microsoft/": "Copyright (c) Microsoft Corporation.",
  "@resvg/": "Copyright (c) 2021-present, yisibl",
  "@tensorflow/": "Copyright 2018 Google LLC",
  onnxruntime: "Copyright (c) Microsoft Corporation. All rights reserved.",
  seedrandom: "Copyright 2019 David Bau.",
};

/** A licence must accompany the code even if its package leaves the text out, so the standard text stands in. */
function standardTexts({ name, license = "", author, repository }) {
  const known = Object.entries(COPYRIGHTS).find(([start]) => name.startsWith(start))?.[1];
  const holder = author?.name ?? author?.replace(/\s*[<(].*/, "") ?? `the authors of ${name}`;
  const texts = license
    .replace(/[()]/g, "")
    .split(" AND ")
    .map((id) => {
      const file = new URL(`licences/${id}.txt`, import.meta.url);
      if (!fs.existsSync(file)) throw new Error(`${name} has no licence file. Add "${id}" to scripts/licences.`);
      return fs.readFileSync(file, "utf8").trim();
    });
  const source = repository ? [`Its source and any further notices are at ${repository.url ?? repository}`] : [];
  return [known ?? `Copyright (c) ${holder}`, ...source, ...texts];
}

/** The notice of the package in this folder. */
export function noticeOf(folder) {
  const manifest = JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8"));
  const files = fs.readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  const texts = files.map((file) => fs.readFileSync(path.join(folder, file), "utf8").trim());
  const heading = `${manifest.name} ${manifest.version} (${manifest.license ?? "see below"})`;
  return [heading, ...(texts.length > 0 ? texts : standardTexts(manifest))].join("\n\n");
}

/** Writes the licences of the packages that these bundled files come from, which must ship with them. */
export function writeNotices(bundledFiles) {
  const folders = bundledFiles.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []);
  const notices = [...new Set(folders)].sort().map(noticeOf);
  fs.writeFileSync("dist/THIRD-PARTY-NOTICES.txt", `${notices.join(`\n\n${"-".repeat(80)}\n\n`)}\n`);
}

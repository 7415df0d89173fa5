import fs from "node:fs";
import path from "node:path";

/** Writes the licences of the packages that these bundled files come from, which must ship with them. */
export function writeNotices(bundledFiles) {
  const folders = bundledFiles.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []);
  const notices = [...new Set(folders)].sort().map((folder) => {
    const { name, version, license, repository } = JSON.parse(
      fs.readFileSync(path.join(folder, "package.json"), "utf8"),
    );
    const files = fs.readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
    const texts = files.map((file) => fs.readFileSync(path.join(folder, file), "utf8").trim());
    if (texts.length === 0 && repository) texts.push(`Its licence and notices are at ${repository.url ?? repository}`);
    return [`${name} ${version} (${license ?? "see below"})`, ...texts].join("\n\n");
  });
  fs.writeFileSync("dist/THIRD-PARTY-NOTICES.txt", `${notices.join(`\n\n${"-".repeat(80)}\n\n`)}\n`);
}

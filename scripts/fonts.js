import fs from "node:fs";
import opentype from "opentype.js";

const ARIMO = "node_modules/@expo-google-fonts/arimo";

const FONT_FILES = {
  "regular.ttf": `${ARIMO}/400Regular/Arimo_400Regular.ttf`,
  "LICENSE-Arimo": `${ARIMO}/LICENSE_FONT`,
  "fallback.ttf": "node_modules/dejavu-fonts-ttf/ttf/DejaVuSans.ttf",
  "LICENSE-DejaVu": "node_modules/dejavu-fonts-ttf/LICENSE",
};

/** These faces serve only for a few words within formulae, so they are cut down to a tenth of their size. */
const SUBSETS = {
  "italic.otf": `${ARIMO}/400Regular_Italic/Arimo_400Regular_Italic.ttf`,
  "bold.otf": `${ARIMO}/700Bold/Arimo_700Bold.ttf`,
};
const LATIN_AND_GREEK = /[ -~À-ÿΑ-ω]/;

function subsetOf(file) {
  const font = opentype.parse(new Uint8Array(fs.readFileSync(file)).buffer, { lowMemory: true });
  const characters = Array.from({ length: 0x400 }, (_, code) => String.fromCharCode(code));
  const glyphs = characters
    .filter((character) => LATIN_AND_GREEK.test(character) && font.hasChar(character))
    .map((character) => {
      const [{ advanceWidth, path }, unicode] = [font.charToGlyph(character), character.charCodeAt(0)];
      return new opentype.Glyph({ name: `u${unicode}`, unicode, advanceWidth, path });
    });
  const missing = new opentype.Glyph({ name: ".notdef", advanceWidth: 0, path: new opentype.Path() });
  const { unitsPerEm, ascender, descender } = font;
  const names = { familyName: "MLL Figures", styleName: "Regular" };
  return Buffer.from(
    new opentype.Font({ ...names, unitsPerEm, ascender, descender, glyphs: [missing, ...glyphs] }).toArrayBuffer(),
  );
}

/** Writes dist/fonts, which the engine reads as it runs and the webviews bundle. It gives the files that went in. */
export function writeFonts() {
  fs.rmSync("dist/fonts", { recursive: true, force: true });
  for (const [name, file] of Object.entries(FONT_FILES)) fs.cpSync(file, `dist/fonts/${name}`);
  for (const [name, file] of Object.entries(SUBSETS)) fs.writeFileSync(`dist/fonts/${name}`, subsetOf(file));
  return Object.values(FONT_FILES);
}
